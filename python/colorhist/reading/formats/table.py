"""The one table of formats. The folder walk, the reader, the messages and the manual draw on it."""

import re
from functools import cache
from typing import NamedTuple

HEAD_SIZE = 64


class Format(NamedTuple):
    """A kind of file."""

    name: str
    signature: bytes
    """A regular expression for the first HEAD_SIZE bytes. Empty if only a suffix tells."""
    suffixes: str = ""
    """Those by which a folder walk takes a file for a picture, whether or not we can read it."""
    extra: str = ""
    """The extra that reading it needs."""
    refusal: str = ""
    """Why it is not read, if it is not."""


def _unread(name: str, signature: bytes, suffixes: str) -> Format:
    return Format(name, signature, suffixes, refusal=f"{name} is not supported; export it as PNG")


def _no_picture(what: str, signature: bytes) -> Format:
    return Format("", signature, refusal=f"it is {what}")


# The first signature that fits decides.
FORMATS = {
    "JPEG": Format("JPEG", rb"\xff\xd8\xff(?!\xf7)", "jpg jpeg jpe jfif jif pjpeg mpo jps insp"),
    "PNG": Format("PNG", rb"\x89PNG\r\n\x1a\n", "png apng"),
    "GIF": Format("GIF", rb"GIF8[79]a", "gif"),
    "WEBP": Format("WebP", rb"RIFF....WEBP", "webp"),
    "RAW": Format(
        "camera RAW",
        rb"II\*\0....CR|IIR[OS]|MMOR|IIU\0|FUJIFILMCCD-RAW|....ftypcrx |II....HEAPCCDR|FOVb|\0MRM",
        "3fr arw bay cap cr2 cr3 crw cs1 dcr dcs dng drf eip erf fff gpr iiq k25 kdc mdc mef mos "
        "mrw nef nrw orf ori pef ptx pxn raf raw rw2 rwl rwz sr2 srf srw sti x3f",
        refusal="camera RAW has no colors until it is developed; export it as JPEG or TIFF",
    ),
    "TIFF": Format("TIFF", rb"II[*+]\0|MM\0[*+]", "tif tiff btf"),
    "AVIF": Format("AVIF", rb"....ftyp(?:avi[fs]|m[is]f1(?:....){1,6}avi[fs])", "avif avifs"),
    "HEIF": Format(
        "HEIC", rb"....ftyp(?:he[iv][cxms]|m[is]f[123]|jpeg|j2ki)", "heic heics heif hif", "heif"
    ),
    "JPEG2000": Format(
        "JPEG 2000", rb"\0\0\0\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51", "jp2 j2k j2c jpc jpx jpf"
    ),
    "BMP": Format("BMP", rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0", "bmp dib"),
    "ICO": Format("ICO", rb"\0\0\x01\0[^\0]\0.{4}[\0\x01]\0", "ico"),
    "PPM": Format("PPM", rb"P[1-6]\s+[#\d]", "ppm pgm pbm pnm"),
    "QOI": Format("QOI", rb"qoif", "qoi"),
    "JXL": _unread("JPEG XL", rb"\xff\x0a|\0\0\0\x0cJXL ", "jxl"),
    "PSD": _unread("PSD", rb"8BPS", "psd psb"),
    "SVG": _unread("SVG", rb"\s*<svg", "svg svgz"),
    "TGA": _unread("TGA", b"", "tga"),
    "PCX": _unread("PCX", b"", "pcx"),
    "HDR": _unread("OpenEXR or Radiance HDR", rb"v/1\x01|#\?(?:RADIANCE|RGBE)", "exr hdr"),
    "EPS": _unread("EPS", rb"%!PS|\xc5\xd0\xd3\xc6", "eps"),
    "PDF": _no_picture("a PDF document, not an image", rb"%PDF"),
    "MARKUP": _no_picture("a web page or XML, not an image", rb"(?:\xef\xbb\xbf)?\s*<[!?a-zA-Z]"),
    "VIDEO": _no_picture("a video, not an image", rb"....ftyp|\x1a\x45\xdf\xa3|RIFF....AVI "),
    "SIDECAR": _no_picture("a macOS sidecar (AppleDouble), not an image", rb"\0\x05\x16\x07"),
    "EMPTY": _no_picture("empty", rb"\Z"),
}
_READ = ", ".join(kind.name for kind in FORMATS.values() if not kind.refusal)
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
    return named if key == "UNKNOWN" and not FORMATS[named].signature else key


def _fits(key: str, head: bytes) -> bool:
    return bool(FORMATS[key].signature and _pattern(key).match(head))


@cache
def _pattern(key: str) -> re.Pattern[bytes]:
    return re.compile(FORMATS[key].signature, re.DOTALL)
