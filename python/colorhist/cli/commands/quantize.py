"""`colorhist quantize`."""

import io
import os
import sys
from typing import Any, NamedTuple

import click
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import colorhist as ch
from colorhist.cli import options, terminal
from colorhist.cli.colors import chosen_swatches
from colorhist.cli.inputs import read_one, source
from colorhist.cli.outputs import STANDARD_STREAM, check_output, save
from colorhist.display.text import counted


class _Format(NamedTuple):
    name: str
    settings: dict[str, Any]
    alpha: bool = True
    indexed: bool = True
    longest_side: int = 2**31 - 1


_PNG = _Format("PNG", {})
_TIFF = _Format("TIFF", {"compression": "tiff_adobe_deflate"})
_JPEG = _Format("JPEG", {"quality": 95, "subsampling": 0}, False, False, 65500)
_FORMATS = {
    ".png": _PNG,
    ".webp": _Format("WEBP", {"lossless": True}, indexed=False, longest_side=16383),
    ".tif": _TIFF,
    ".tiff": _TIFF,
    ".gif": _Format("GIF", {}, alpha=False, longest_side=65535),
    ".bmp": _Format("BMP", {}, alpha=False),
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
}


@click.command()
@click.argument("image", metavar="IN")
@click.argument("output", metavar="OUT")
@options.color_count
@options.swatches
@options.swatches_file
@options.force
@options.threads
def quantize(
    image: str,
    output: str,
    n: int | None,
    swatches: str | None,
    swatches_file: str | None,
    threads: int | None,
) -> None:
    """Redraw an image in a few colors, keeping its alpha.

    IN is an image, or - for stdin. OUT is a .png, .webp, .tif, .gif, .bmp or .jpg, or - for PNG on
    stdout.

    Each pixel takes the nearest color. By default the colors are the bins of the image's histogram.

    \b
    Examples:
      colorhist quantize photo.jpg poster.png -n 8
      colorhist quantize logo.png brand.png --swatches 'navy,gold,white'
    """
    own = chosen_swatches(swatches, swatches_file, n)
    check_output(output, [image, swatches_file or ""])
    form = _format_of(output)
    pixels = read_one(ch.read_image, image, source(image))
    alpha = pixels[..., 3] if pixels.shape[2] == 4 and pixels[..., 3].min() < 255 else None
    if alpha is not None and not form.alpha:
        raise ch.ArgumentError(f"{form.name} cannot keep the alpha of {image!r}; write a .png")
    if max(pixels.shape) > form.longest_side:
        raise ch.ArgumentError(f"{image!r} is too large for {form.name}; write a .png")

    def own_colors(pixels: NDArray[np.uint8]) -> ch.Histogram:
        if n is None:
            return ch.histogram(pixels, threads=threads)
        return ch.palette(pixels, n=n, threads=threads)

    colors = own.binning.colors if own else read_one(own_colors, image, pixels)
    labels = ch.quantize(pixels, colors, threads=threads)
    save(output, _encode(labels, colors.rgb, alpha, form))
    if output != STANDARD_STREAM and sys.stderr.isatty():
        terminal.note(f"Wrote {output!r} from {counted(len(colors), 'color')}.")
    if form is _JPEG:
        terminal.note("JPEG adds colors of its own; a .png keeps them exact.")


def _format_of(output: str) -> _Format:
    if output == STANDARD_STREAM:
        if sys.stdout.isatty():
            raise click.UsageError("a terminal cannot show a PNG; name a file as OUT")
        return _PNG
    suffix = os.path.splitext(output)[1].lower()
    if suffix not in _FORMATS:
        raise click.UsageError(f"{output!r} must end in one of {', '.join(_FORMATS)}")
    return _FORMATS[suffix]


def _encode(
    labels: NDArray[np.int32],
    colors: NDArray[np.uint8],
    alpha: NDArray[np.uint8] | None,
    form: _Format,
) -> bytes:
    if len(colors) <= 256:
        picture = Image.fromarray(labels.astype(np.uint8))
        picture.putpalette(colors.tobytes())
    elif form.name == "GIF":
        raise ch.ArgumentError(f"GIF holds 256 colors, not {len(colors)}; write a .png")
    else:
        picture = Image.fromarray(colors[labels])
    if alpha is not None or not form.indexed:
        picture = picture.convert("RGB")
    if alpha is not None:
        picture.putalpha(Image.fromarray(alpha))
    file = io.BytesIO()
    picture.save(file, form.name, **form.settings)
    return file.getvalue()
