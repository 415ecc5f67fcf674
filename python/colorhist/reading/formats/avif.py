"""AVIF, with the color tag that Pillow drops and without its limit on size."""

from typing import IO, Any

from PIL.AvifImagePlugin import AvifImageFile

from colorhist.reading.formats.boxes import avif_profile
from colorhist.reading.pillow import load_own
from colorhist.reading.raster import Raster


class _Unlimited:
    """Pillow 13.1 gives its decoder a limit of 45 megapixels, less than a phone's. 0 lifts it."""

    def __init__(self, decoder: Any) -> None:
        self._decoder = decoder

    def get_frame(self, frame: int, *limit: int) -> Any:
        return self._decoder.get_frame(frame, *(0 for _ in limit))


def decode(file: IO[bytes]) -> Raster:
    """The AVIF's first frame."""
    profile = avif_profile(file.read())
    file.seek(0)
    image = AvifImageFile(file)
    image._decoder = _Unlimited(image._decoder)
    raster = load_own(image)
    raster.profile = profile or raster.profile
    return raster
