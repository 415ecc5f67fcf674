"""The one table of formats. The folder walk, the reader, the messages and the manual draw on it."""

import re
from functools import cache
from typing import NamedTuple

HEAD_SIZE = 1024
MOST_METADATA = 64 << 20
"""The most bytes that are read of one profile or XMP packet."""


class Format(NamedTuple):
    """A kind of file."""

    name: str
    decoder: str
    """A module here with a `decode` function, or "module.function". Empty if it is not read."""
    signature: bytes
    """A regular expression for the first HEAD_SIZE bytes. Empty if only a suffix tells."""
    suffixes: str = ""
    """Those by which a folder walk takes a file for a picture, whether or not we can read it."""
    extra: str = ""
    """The extra that reading it needs."""
    refusal: str = ""
    """Why it is not read."""


def _unread(name: str, signature: bytes, suffixes: str) -> Format:
    return Format(name, "", signature, suffixes, "", f"{name} is not supported; export it as PNG")


def _no_picture(what: str, signature: bytes) -> Format:
    return Format("", "", signature, refusal=f"it is {what}")


_TEXT_START = rb"(?:\xef\xbb\xbf)?\s*"

# The first signature that fits decides. A key is Pillow's name for the format, if it has one.
FORMATS = {
    "JPEG": Format(
        "JPEG", "jpeg", rb"\xff\xd8\xff(?!\xf7)", "jpg jpeg jpe jfif jif pjpeg pjp mpo jps insp"
    ),
    "PNG": Format("PNG", "png", rb"\x89PNG\r\n\x1a\n", "png apng"),
    "GIF": Format("GIF", "plugins.gif", rb"GIF8[79]a", "gif"),
    "WEBP": Format("WebP", "webp", rb"RIFF....WEBP", "webp"),
    "RAW": Format(
        "Camera RAW",
        "raw",
        rb"II\*\0....CR\x02|IIR[OS]|MMOR|IIU\0|FUJIFILMCCD-RAW|....ftypcrx |II....HEAPCCDR|FOVb"
        rb"|\0MRM",
        "3fr arw bay cr2 cr3 crw cs1 dcr dcs dng drf erf fff gpr iiq k25 kdc mdc mef mos mrw nef "
        "nrw orf ori pef pxn raf raw rw2 rwl sr2 srf srw sti x3f",
        "raw",
    ),
    "TIFF": Format("TIFF", "tiff", rb"II[*+]\0|MM\0[*+]", "tif tiff btf"),
    "AVIF": Format(
        "AVIF", "avif", rb"....ftyp(?:avi[fs]|m[is]f1(?:....){1,6}avi[fs])", "avif avifs"
    ),
    "HEIF": Format(
        "HEIC",
        "heif",
        rb"....ftyp(?:....){0,7}?(?:he[iv][cxms]|m[is]f[123]|jpeg|j2ki)",
        "heic heics heif heifs hif avci hej2",
        "heif",
    ),
    "JXL": Format("JPEG XL", "jxl", rb"\xff\x0a|\0\0\0\x0cJXL ", "jxl", "jxl"),
    "JPEG2000": Format(
        "JPEG 2000",
        "jpeg2000",
        rb"\0\0\0\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51",
        "jp2 j2k j2c jpc jpx jpf jph",
    ),
    "PSD": Format("PSD", "psd", rb"8BPS\0[\1\2]", "psd psb"),
    "SVG": Format(
        "SVG",
        "svg",
        _TEXT_START + rb"(?><\?.*?\?>\s*|<!--.*?-->\s*)*+<(?:!DOCTYPE\s+|\w+:)?svg[\s>]",
        "svg svgz",
        "svg",
    ),
    "BMP": Format("BMP", "bmp", rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0", "bmp dib"),
    "ICO": Format("ICO", "plugins.ico", rb"\0\0\x01\0[^\0]\0.{4}[\0\x01]\0", "ico"),
    "PPM": Format("PPM", "plugins.ppm", rb"P[1-6]\s+[#\d]", "ppm pgm pbm pnm"),
    "QOI": Format("QOI", "plugins.qoi", rb"qoif", "qoi"),
    "PCX": Format("PCX", "plugins.pcx", rb"\n[\0\2\3\5]\x01[\1\2\4\x08]", "pcx"),
    "DDS": Format("DDS", "plugins.dds", rb"DDS \x7c\0\0\0", "dds"),
    "SGI": Format("SGI", "plugins.sgi", rb"\x01\xda[\0\1][\1\2]\0[\1\2\3]", "sgi"),
    "TGA": Format(
        "TGA",
        "plugins.tga",
        rb".(?:\0[\2\3\n\v]\0{4}.|\x01[\1\t].{4}[\x0f\x10\x18 ])"
        rb".{4}(?:(?!\0\0)..){2}[\1\x08\x10\x18 ]",
        "tga",
    ),
    "HDR": _unread(
        "Linear HDR (OpenEXR, Radiance, PFM)",
        rb"v/1\x01|#\?(?:RADIANCE|RGBE)|P[Ff]\s+\d",
        "exr hdr pfm",
    ),
    "EPS": _unread("EPS", rb"%!PS|\xc5\xd0\xd3\xc6", "eps"),
    "JXR": _unread("JPEG XR", rb"II\xbc", "jxr wdp hdp"),
    "JLS": _unread("JPEG-LS", rb"\xff\xd8\xff\xf7", "jls"),
    "XCF": _unread("GIMP's XCF", rb"gimp xcf ", "xcf"),
    "ICNS": _unread("ICNS", rb"icns\0", "icns"),
    "EDITOR": _unread("This editor's own format", b"", "ai afphoto afdesign cdr clip kra ora pdn"),
    "RARE": _unread("This image format", b"", "bpg cur emf flif pam pct pict ras wbmp wmf xbm xpm"),
    "PDF": _no_picture("a PDF document, not an image", rb"%PDF"),
    "MARKUP": _no_picture("a web page or XML, not an image", _TEXT_START + rb"<[!?a-zA-Z]"),
    "VIDEO": _no_picture("a video, not an image", rb"....ftyp|\x1a\x45\xdf\xa3|RIFF....AVI "),
    "SIDECAR": _no_picture("a macOS sidecar (AppleDouble), not an image", rb"\0\x05\x16\x07"),
    "EMPTY": _no_picture("empty", rb"\Z"),
}
_READ = ", ".join(kind.name for kind in FORMATS.values() if kind.decoder)
FORMATS["UNKNOWN"] = _no_picture(f"not an image in a supported format ({_READ})", b"")

_BY_SUFFIX = {suffix: key for key, kind in FORMATS.items() for suffix in kind.suffixes.split()}
IMAGE_SUFFIXES = frozenset(_BY_SUFFIX)
NOT_IMAGES = frozenset(key for key, kind in FORMATS.items() if not kind.suffixes)


def identify(head: bytes, path: str = "") -> str:
    """The key in FORMATS of a file that starts with `head`, HEAD_SIZE bytes if it has that many."""
    key = next(key for key in FORMATS if key == "UNKNOWN" or _fits(key, head))
    named = _BY_SUFFIX.get(path.rpartition(".")[2].lower(), "UNKNOWN")
    # Most RAW formats are TIFF files whose first image is a thumbnail.
    if named == "RAW" and key in ("TIFF", "UNKNOWN"):
        return named
    # These have no signature, or one that may lie further in.
    goes_by_name = named in ("SVG", "TGA", "EDITOR", "RARE")
    return named if goes_by_name and key in ("UNKNOWN", "MARKUP", "PDF") else key


def _fits(key: str, head: bytes) -> bool:
    return bool(FORMATS[key].signature and _pattern(key).match(head))


@cache
def _pattern(key: str) -> re.Pattern[bytes]:
    return re.compile(FORMATS[key].signature, re.DOTALL)
