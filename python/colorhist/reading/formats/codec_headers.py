"""Finds the color codes in AV1's and HEVC's own headers, which count when no box has them.

Both give (primaries, transfer) as in ITU-T H.273, or None. All else is read only to skip it.
"""

from contextlib import suppress

from colorhist.reading.formats.bits import Bits

_SEQUENCE_HEADER, _SEQUENCE_PARAMETERS = 1, 33
_CUSTOM_ASPECT = 255


def av1_colors(data: bytes) -> tuple[int, int] | None:
    """From the start of an AV1 stream."""
    bits = Bits(data, "big")
    with suppress(EOFError):
        while True:
            _, kind, extended, sized, _ = bits(), bits(4), bits(), bits(), bits()
            bits(8 * extended)
            size = shift = 0
            while sized:
                sized, size, shift = bits(), size | bits(7) << shift, shift + 7
            if kind == _SEQUENCE_HEADER:
                return _av1_sequence_colors(bits)
            bits(8 * size)
    return None


def _av1_sequence_colors(bits: Bits) -> tuple[int, int] | None:
    profile, _, is_reduced = bits(3), bits(), bits()
    if is_reduced:
        bits(5)
    else:
        _skip_operating_points(bits)
    bits(bits(4) + bits(4) + 2)  # the largest frame
    if not is_reduced and bits():
        bits(7)
    bits(3)
    if not is_reduced:
        bits(4)
        has_order_hint = bits()
        bits(2 * has_order_hint)
        if (bits() or bits()) and not bits():  # screen content
            bits()
        bits(3 * has_order_hint)
    bits(3)
    is_deep = bits()
    bits((profile == 2 and is_deep) + (profile != 1))
    return (bits(8), bits(8)) if bits() else None


def _skip_operating_points(bits: Bits) -> None:
    delay_size = 0
    if bits():  # timing
        bits(64)
        if bits():
            _golomb(bits)
        if bits():
            delay_size = bits(5) + 1
            bits(42)
    has_display_delay = bits()
    for _ in range(bits(5) + 1):
        bits(12)
        bits(bits(5) > 7)
        if delay_size and bits():
            bits(2 * delay_size + 1)
        if has_display_delay and bits():
            bits(4)


def hevc_colors(record: bytes) -> tuple[int, int] | None:
    """From the contents of an hvcC box."""
    position = 23
    with suppress(EOFError, IndexError):
        for _ in range(record[22]):
            kind, count = record[position] & 63, int.from_bytes(record[position + 1 : position + 3])
            position += 3
            for _ in range(count):
                size = record[position] << 8 | record[position + 1]
                unit = record[position + 4 : position + 2 + min(size, 1024)]
                if kind == _SEQUENCE_PARAMETERS:
                    return _hevc_sequence_colors(Bits(unit.replace(b"\0\0\3", b"\0\0"), "big"))
                position += 2 + size
    return None


def _hevc_sequence_colors(bits: Bits) -> tuple[int, int] | None:
    def skip(count: int) -> None:
        for _ in range(count):
            _golomb(bits)

    _, layers, _ = bits(4), bits(3), bits(97)
    flags = [88 * bits() + 8 * bits() for _ in range(layers)]
    bits(sum(flags) + (2 * (8 - layers) if layers else 0))
    skip(1)
    bits(_golomb(bits) == 3)  # the chroma format
    skip(2)
    skip(4 * bits() + 2)  # the window and the depths
    order_size = _golomb(bits) + 4
    skip(3 * (layers + 1 if bits() else 1) + 6)
    if bits() and bits():  # scaling lists
        for size in range(4):
            for _ in range(2 if size == 3 else 6):
                skip(min(64, 16 << 2 * size) + (size > 1) if bits() else 1)
    bits(2)
    if bits():  # uncompressed blocks
        bits(8)
        skip(2)
        bits()
    pictures = 0
    for number in range(_golomb(bits)):  # sets of reference pictures
        if number and bits():
            bits()
            skip(1)
            pictures = sum(bits() or bits() for _ in range(pictures + 1))
        else:
            for _ in range(pictures := _golomb(bits) + _golomb(bits)):
                skip(1)
                bits()
    if bits():
        bits(_golomb(bits) * (order_size + 1))
    bits(2)
    if not bits():  # no usability information
        return None
    if bits() and bits(8) == _CUSTOM_ASPECT:
        bits(32)
    bits(bits())
    if not bits():
        return None
    bits(4)
    return (bits(8), bits(8)) if bits() else None


def _golomb(bits: Bits) -> int:
    zeros = 0
    while not bits():
        zeros += 1
    return (1 << zeros) - 1 + bits(zeros)
