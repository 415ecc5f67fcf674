"""Reads the curves and matrix of an ICC profile. Profiles made of tables are left to ImageCms."""

import re
import struct
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from colorhist.reading.profiles.spaces import HLG, PQ, Curve, Floats, HdrSpace, coded_space

_TAG_TABLE = 132


class Shaper(NamedTuple):
    """An RGB space as three curves to linear light, then a matrix to XYZ under D50."""

    curves: tuple[Callable[[Floats], Floats], ...]
    to_xyz: Floats


def color_model(profile: bytes) -> str:
    """What the profile describes, such as "RGB", "GRAY" or "CMYK"; "?" if that is damaged.

    Empty for bytes that end before any tag or are no profile, and so say nothing about colors.
    """
    if len(profile) <= _TAG_TABLE or not (profile[36:40] == b"acsp" or b"TRC" in profile):
        return ""
    model = profile[16:20].decode("latin-1").strip()
    return model if re.fullmatch("RGB|GRAY|CMYK?|Lab|XYZ|YCbr|.CLR", model) else "?"


def is_clearly_srgb(profile: bytes) -> bool:
    """Whether what is left of a damaged profile names sRGB or its gray."""
    text = profile.replace(b"\0", b"")  # names are in ASCII or UTF-16
    return bool(re.search(rb"sRGB|sGray|sGry", text)) and not re.search(rb"[Ll]inear|g10", text)


def hdr_space(profile: bytes) -> HdrSpace | None:
    """The PQ or HLG space that the profile stands for, if it does."""
    tags = _read_tags(profile)
    if len(cicp := tags.get(b"cicp", b"")) >= 10:
        primaries, transfer = cicp[8], cicp[9]
    else:
        # Profiles older than the cicp tag say it only in their name.
        name = bytes(tags.get(b"desc", b"")[:512]).replace(b"\0", b"")
        if not (match := re.search(rb"(2100|2020|P3)[ -~]*[ _-](PQ|HLG)", name)):
            return None
        primaries, transfer = 12 if match[1] == b"P3" else 9, PQ if match[2] == b"PQ" else HLG
    space = coded_space(primaries, transfer) if transfer in (PQ, HLG) else None
    return space if isinstance(space, HdrSpace) else None


def read_shaper(profile: bytes) -> Shaper | None:
    """The RGB profile's curves and matrix, if they are all it has."""
    tags = _read_tags(profile)
    if profile[20:24] != b"XYZ " or b"A2B0" in tags or b"D2B0" in tags:
        return None
    try:
        curves = tuple(_read_curve(tags[name]) for name in (b"rTRC", b"gTRC", b"bTRC"))
        columns = [_read_fixed(tags[name], 8, 3) for name in (b"rXYZ", b"gXYZ", b"bXYZ")]
    except (LookupError, ValueError, ZeroDivisionError, struct.error):
        return None
    return Shaper(curves, np.array(columns).T)


def _read_tags(profile: bytes) -> dict[bytes, memoryview]:
    count = int.from_bytes(profile[_TAG_TABLE - 4 : _TAG_TABLE])
    table = profile[_TAG_TABLE : _TAG_TABLE + 12 * count]
    entries = struct.iter_unpack(">4sII", table[: len(table) // 12 * 12])
    return {name: memoryview(profile)[start : start + size] for name, start, size in entries}


def _read_fixed(tag: memoryview, offset: int, count: int) -> list[float]:
    return [value / 65536 for value in struct.unpack_from(f">{count}i", tag, offset)]


def _read_curve(tag: memoryview) -> Callable[[Floats], Floats]:
    if bytes(tag[:4]) == b"curv":
        (count,) = struct.unpack_from(">I", tag, 8)
        points = np.frombuffer(tag, ">u2", count, 12)
        if count < 2:
            return Curve(points[0] / 256 if count else 1.0).decode
        return lambda x: np.interp(x, np.linspace(0, 1, count), points / 65535)
    if bytes(tag[:4]) != b"para":
        raise ValueError("not a curve")
    (kind,) = struct.unpack_from(">H", tag, 8)
    values = _read_fixed(tag, 12, (1, 3, 4, 5, 7)[kind])
    if kind == 2:
        gamma, a, b, offset = values
        return Curve(gamma, a, b, e=offset).decode
    return Curve(*values).decode
