"""Decodes the formats other than JPEG with Pillow's plugins, each imported when first needed."""

import struct
from importlib import import_module
from typing import IO

from colorhist.reading.formats.boxes import jpeg2000_profile
from colorhist.reading.pillow import load_own
from colorhist.reading.raster import Raster

_OWN_MODULES = {"PNG": "png", "TIFF": "tiff", "HEIF": "heif", "AVIF": "avif"}
# We name the plugin because Image.open would apply Pillow's size limit and try every format.
_PLUGINS = {
    "BMP": "Bmp",
    "GIF": "Gif",
    "ICO": "Ico",
    "JPEG2000": "Jpeg2K",
    "PPM": "Ppm",
    "QOI": "Qoi",
    "WEBP": "WebP",
}


def decode(file: IO[bytes], kind: str) -> Raster:
    """Decodes a file whose format `identify` has named `kind`."""
    if kind in _OWN_MODULES:
        raster: Raster = import_module(f"{__package__}.{_OWN_MODULES[kind]}").decode(file)
        return raster
    profile = None
    if find_profile := _HIDDEN_PROFILES.get(kind):
        profile = find_profile(file.read())
        file.seek(0)
    plugin = import_module(f"PIL.{_PLUGINS[kind]}ImagePlugin")
    raster = load_own(getattr(plugin, f"{_PLUGINS[kind]}ImageFile")(file))
    raster.profile = profile or raster.profile
    return raster


def _bmp_profile(data: bytes) -> bytes | None:
    """The profile that a version 5 header embeds."""
    if data[14] != 124 or data[70:74] != b"DEBM":
        return None
    offset, size = struct.unpack_from("<II", data, 126)
    return data[14 + offset : 14 + offset + size]


_HIDDEN_PROFILES = {"BMP": _bmp_profile, "JPEG2000": jpeg2000_profile}
