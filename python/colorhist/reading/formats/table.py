"""Tells a file's format from its first bytes, and what to say about formats we do not read."""

import re

HEAD_SIZE = 64

_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "GIF": rb"GIF8[79]a",
    "WEBP": rb"RIFF....WEBP",
    "RAW": rb"II\*\0....CR|IIR[OS]|MMOR|IIU\0|FUJIFILMCCD-RAW|....ftypcrx |II....HEAPCCDR|FOVb",
    "TIFF": rb"II[*+]\0|MM\0\*",
    "BIG_ENDIAN_BIGTIFF": rb"MM\0\+",
    "AVIF": rb"....ftyp(?:avi[fs]|m[is]f1(?:....){1,6}avi[fs])",
    "HEIF": rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
    "JPEG2000": rb"\0\0\0\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "ICO": rb"\0\0\x01\0[^\0]\0.{4}[\0\x01]\0",
    "PPM": rb"P[1-6]\s+[#\d]",
    "QOI": rb"qoif",
    "JXL": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "HDR": rb"v/1\x01|#\?(?:RADIANCE|RGBE)|P[Ff]\s+\d",
    "PSD": rb"8BPS",
    "DRAWING": rb"%!PS|\xc5\xd0\xd3\xc6|%PDF|\s*<svg",
    "MARKUP": rb"(?:\xef\xbb\xbf)?\s*<[!?a-zA-Z]",
    "VIDEO": rb"....ftyp|\x1a\x45\xdf\xa3|RIFF....AVI ",
    "SIDECAR": rb"\0\x05\x16\x07",
    "EMPTY": rb"\Z",
}
_PATTERN = re.compile(
    b"|".join(b"(?P<%b>%b)" % (name.encode(), start) for name, start in _SIGNATURES.items()),
    re.DOTALL,
)

REFUSALS = {
    "RAW": "camera RAW has no colors until it is developed; export it as JPEG or TIFF",
    "BIG_ENDIAN_BIGTIFF": "big-endian BigTIFF is not supported; save it in PC byte order",
    "JXL": "JPEG XL is not supported; convert it to PNG or JPEG",
    "HDR": "HDR images (OpenEXR, Radiance, PFM) are not supported; export an SDR version",
    "PSD": "Photoshop documents are not supported; export it as PNG or TIFF",
    "DRAWING": "EPS, PDF and SVG are drawings, not pixels; export it as PNG",
    "MARKUP": "it holds HTML or XML text (a web page or an SVG drawing), not pixels",
    "VIDEO": "it is a video, not an image",
    "SIDECAR": "it is a macOS sidecar (AppleDouble), not an image",
    "EMPTY": "it is empty",
    "UNKNOWN": "it is not an image in a supported format "
    "(JPEG, PNG, WebP, AVIF, HEIC, TIFF, GIF, BMP, JPEG 2000, ICO, PPM, QOI)",
}
NOT_IMAGES = frozenset(("DRAWING", "MARKUP", "VIDEO", "SIDECAR", "EMPTY", "UNKNOWN"))

# fmt: off
RAW_SUFFIXES = frozenset((
    "3fr", "arw", "cr2", "cr3", "crw", "dng", "erf", "iiq", "mrw", "nef", "nrw", "orf", "pef",
    "raf", "rw2", "rwl", "sr2", "srw", "x3f",
))
# Refused kinds are here too, so that people are told why a photo is missing from their results.
IMAGE_SUFFIXES = RAW_SUFFIXES | {
    "jpg", "jpeg", "jpe", "jfif", "jif", "pjpeg", "mpo", "png", "apng", "gif", "webp", "avif",
    "heic", "heif", "hif", "tif", "tiff", "bmp", "ico", "jp2", "j2k", "jpx", "jpf", "ppm", "pgm",
    "pbm", "pnm", "qoi", "jxl", "exr", "hdr", "psd",
}
# fmt: on


def identify(head: bytes, path: str = "") -> str:
    """The format of a file that starts with `head`, HEAD_SIZE bytes if it has that many."""
    match = _PATTERN.match(head)
    kind = (match and match.lastgroup) or "UNKNOWN"
    # Most RAW formats are TIFF files whose first image is a thumbnail.
    if kind in ("TIFF", "UNKNOWN") and path.rpartition(".")[2].lower() in RAW_SUFFIXES:
        return "RAW"
    return kind
