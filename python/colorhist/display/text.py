"""Makes users' text, such as file names, safe to show."""

import re

# Controls, line breaks, the marks that reorder text, and the stand-ins for undecodable bytes.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    r"""`text` as one line that cannot steer a terminal, with escapes such as \n, \x1b and \xff."""
    return _UNSAFE.sub(_escaped, str(text))


def _escaped(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code - 0xDC00:02x}" if 0xDC80 <= code <= 0xDCFF else ascii(match[0])[1:-1]


def counted(count: int, noun: str) -> str:
    """Such as "1 image" or "1,200 images"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """A share from 0 to 1, shown as 0% only if it is nothing at all."""
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def file_size(size: int) -> str:
    """Bytes, such as "850 B", "12 kB" or "3.4 MB"."""
    for unit, length in ("GB", 1e9), ("MB", 1e6), ("kB", 1e3):
        if (amount := size / length) >= 0.9995:
            return f"{amount:.{1 if amount < 9.95 else 0}f} {unit}"
    return f"{size} B"
