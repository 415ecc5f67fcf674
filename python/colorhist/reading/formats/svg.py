"""SVG, drawn by resvg from the file alone."""

import gzip
import io
import os
import re
import tempfile
from typing import IO, Any
from xml.etree import ElementTree

from PIL import ImageFont

from colorhist.errors import ImageError
from colorhist.reading.failures import import_extra
from colorhist.reading.formats import png
from colorhist.reading.memory import check_size
from colorhist.reading.raster import Raster, Request

SIDE = 1024
"""The longer side of a drawing, in pixels, whatever size the file gives itself."""

_SVG = "{http://www.w3.org/2000/svg}"
_INSIDE = re.compile(r"\s*data:[^,#]*,")
_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["'](?!(?i:utf))([\w-]+)""")
_MOST_BYTES = 256 << 20
_DEEPEST = 200  # resvg recurses, on a thread's small stack
_CSS_DPI = 96
_FAMILIES = ("font", "serif", "sans_serif", "cursive", "fantasy", "monospace")


def decode(file: IO[bytes], request: Request) -> Raster:
    """The drawing, on a clear ground."""
    resvg = import_extra("resvg_py", "SVG")
    root = _parse(file)
    _cut_links(root)
    check_size(SIDE, SIDE)
    options: dict[str, Any] = {"width": SIDE, "height": SIDE, "dpi": _CSS_DPI}
    # An empty folder, in which no name that is left can be found.
    with tempfile.TemporaryDirectory() as folder:
        if root.find(f".//{_SVG}text") is not None:
            options |= _font_options(folder)
        text = ElementTree.tostring(root, "unicode")
        try:
            drawn = resvg.svg_to_bytes(
                text, resources_dir=folder, skip_system_fonts=True, **options
            )
        except BaseException as error:
            if type(error).__name__ != "PanicException":  # Rust's, which is no Exception
                raise
            raise ValueError(error) from None
    return png.decode(io.BytesIO(drawn), request)


def _parse(file: IO[bytes]) -> ElementTree.Element:
    is_packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    data = (gzip.GzipFile(fileobj=file) if is_packed else file).read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise ImageError(f"the SVG is over the limit of {_MOST_BYTES >> 20} MiB")
    data = data.lstrip()
    declared = _ENCODING.match(data)  # the parser knows no multi-byte ones but Unicode's
    try:
        root = ElementTree.fromstring(data.decode(declared[1].decode()) if declared else data)
    except ElementTree.ParseError as error:  # also for an external entity, which is never loaded
        raise ImageError(f"it is not well-formed SVG ({error})") from None
    if root.tag == "svg":  # as copied out of a web page
        for element in root.iter():
            element.tag = element.tag if "}" in element.tag else _SVG + element.tag
    if root.tag != _SVG + "svg":
        raise ImageError("it is a web page or XML, not an SVG drawing")
    return root


def _cut_links(root: ElementTree.Element) -> None:
    """Drops each link that leads out of the file. resvg would load a picture from any path."""
    level = [root]
    for _ in range(_DEEPEST):
        for element in level:
            for name, link in list(element.attrib.items()):
                # To <image>, "#a" is the name of a file.
                is_fragment = link.lstrip().startswith("#") and not element.tag.endswith("}image")
                if name.rpartition("}")[2] == "href" and not (is_fragment or _INSIDE.match(link)):
                    del element.attrib[name]
        if not (level := [child for element in level for child in element]):
            return
    raise ImageError(f"the SVG is nested over {_DEEPEST} deep")


def _font_options(folder: str) -> dict[str, Any]:
    """Sets all text in Pillow's built-in font, so that every machine draws the same."""
    font: Any = ImageFont.load_default(12)
    path = os.path.join(folder, "font")
    with open(path, "wb") as file:
        file.write(font.font_bytes)
    return {"font_files": [path], **{f"{name}_family": font.getname()[0] for name in _FAMILIES}}
