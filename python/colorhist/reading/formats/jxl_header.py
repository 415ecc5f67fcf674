"""Reads the size and the color space from the header of a JPEG XL file (ISO 18181-1)."""

from dataclasses import dataclass

from colorhist.errors import ImageError
from colorhist.reading.formats.bits import Bits
from colorhist.reading.formats.boxes import boxes
from colorhist.reading.profiles.spaces import (
    CODED_CURVES,
    CODED_PRIMARIES,
    HLG,
    LINEAR_SRGB,
    PQ,
    SRGB,
    Curve,
    HdrSpace,
    Space,
)

_LONGEST = 8192
# A number is two bits that choose one of four (base, count of bits) pairs, then those bits.
_SIDE = (1, 9), (1, 13), (1, 18), (1, 30)
_ENUM = (0, 0), (1, 0), (2, 4), (18, 6)
_RATIOS = (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1)
_ALPHA, _SPOT, _BLACK, _SENSOR = 0, 2, 4, 5
_GRAY, _CUSTOM = 1, 2
_WHITES = {1: (0.3127, 0.3290), 10: (1 / 3, 1 / 3), 11: (0.314, 0.351)}
# libjxl takes BT.709's curve at its word.
_CURVES = {**CODED_CURVES, 1: Curve(1 / 0.45, 1 / 1.099, 0.099 / 1.099, 1 / 4.5, 0.081)}


@dataclass(slots=True)
class Header:
    """What we need to know about the decoded samples."""

    width: int
    height: int
    bits: int = 8
    is_animated: bool = False
    extra_channels: int = 0
    has_alpha: bool = False
    is_premultiplied: bool = False
    is_gray: bool = False
    space: Space | HdrSpace | None = SRGB
    """None if they are in that of an embedded ICC profile."""


def read_header(data: bytes) -> Header:
    """From a bare codestream, or one in boxes."""
    if not data.startswith(b"\xff\x0a"):
        starts = {b"jxlc": 0, b"jxlp": 4}
        parts = (body[starts[name] :] for name, body in boxes(memoryview(data)) if name in starts)
        data = b"".join(part[:_LONGEST] for part in parts)
    bits = Bits(data[2:_LONGEST], "little")
    header = Header(*_size(bits))
    if bits():  # all else is as by default
        return header
    if bits():
        bits(3)  # the orientation
        if bits():
            _size(bits)
        if bits():
            _skip_preview(bits)
        header.is_animated = bool(bits())
        if header.is_animated:
            _number(bits, (100, 0), (1000, 0), (1, 10), (1, 30))
            _number(bits, (1, 0), (1001, 0), (1, 8), (1, 10))
            _number(bits, (0, 0), (0, 3), (0, 16), (0, 32))
            bits()
    header.bits = _depth(bits)
    bits()
    header.extra_channels = _number(bits, (0, 0), (1, 0), (2, 4), (1, 12))
    for _ in range(header.extra_channels):
        _read_extra_channel(bits, header)
    _read_colors(bits, header)
    return header


def _number(bits: Bits, *choices: tuple[int, int]) -> int:
    base, count = choices[bits(2)]
    return base + bits(count)


def _size(bits: Bits) -> tuple[int, int]:
    is_small = bits()

    def side() -> int:
        return 8 * (bits(5) + 1) if is_small else _number(bits, *_SIDE)

    height, ratio = side(), bits(3)
    if not ratio:
        return side(), height
    across, down = _RATIOS[ratio - 1]
    return height * across // down, height


def _skip_preview(bits: Bits) -> None:
    side = ((0, 0), (0, 0), (0, 5), (0, 9)) if bits() else ((0, 6), (0, 8), (0, 10), (0, 12))
    _number(bits, *side)
    if not bits(3):
        _number(bits, *side)


def _depth(bits: Bits) -> int:
    if not bits():
        return _number(bits, (8, 0), (10, 0), (12, 0), (1, 6))
    depth = _number(bits, (32, 0), (16, 0), (24, 0), (1, 6))
    bits(4)  # the size of the exponent
    return depth


def _read_extra_channel(bits: Bits, header: Header) -> None:
    kind, is_premultiplied = _ALPHA, False
    if not bits():
        kind = _number(bits, *_ENUM)
        _depth(bits)
        _number(bits, (0, 0), (3, 0), (4, 0), (1, 3))
        bits(8 * _number(bits, (0, 0), (0, 4), (16, 5), (48, 10)))  # its name
        is_premultiplied = kind == _ALPHA and bool(bits())
        bits(64 if kind == _SPOT else 0)
        if kind == _SENSOR:
            _number(bits, (1, 0), (0, 2), (3, 4), (19, 8))
    if kind == _BLACK:
        raise ImageError("CMYK JPEG XL is not supported; convert it to TIFF")
    if kind == _ALPHA and not header.has_alpha:
        header.has_alpha, header.is_premultiplied = True, is_premultiplied


def _read_colors(bits: Bits, header: Header) -> None:
    is_lossy, is_srgb = bits(), bits()
    if is_srgb:
        return
    has_profile, model = bits(), _number(bits, *_ENUM)
    header.is_gray = model == _GRAY
    if has_profile:  # which libjxl does not apply to lossy pixels: it leaves them as linear sRGB
        header.space = LINEAR_SRGB if is_lossy else None
        return
    try:
        if model > _GRAY:
            raise KeyError(model)
        code = _number(bits, *_ENUM)
        white = _points(bits, 1) if code == _CUSTOM else _WHITES[code]
        code = 1 if header.is_gray else _number(bits, *_ENUM)
        points = (*white, *(_points(bits, 3) if code == _CUSTOM else CODED_PRIMARIES[code][2:]))
        if bits():
            header.space = Space(points, Curve(1e7 / max(bits(24), 1)))
        elif (code := _number(bits, *_ENUM)) in (PQ, HLG):
            if is_lossy and code == HLG:  # it comes out far brighter or darker than its original
                raise ImageError("lossy JPEG XL in HLG is not supported; convert it to AVIF")
            header.space = HdrSpace(points, code)
        else:
            header.space = Space(points, _CURVES[code])
    except KeyError:
        raise ImageError("the color space of this JPEG XL is not supported") from None


def _points(bits: Bits, count: int) -> tuple[float, ...]:
    choices = (0, 19), (1 << 19, 19), (1 << 20, 20), (1 << 21, 21)
    numbers = [_number(bits, *choices) for _ in range(2 * count)]
    return tuple((~(number >> 1) if number & 1 else number >> 1) / 1e6 for number in numbers)
