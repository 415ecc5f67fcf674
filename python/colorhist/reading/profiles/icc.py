"""Reads the curves and matrix of an ICC profile. Profiles made of tables are left to ImageCms."""

import re
import struct
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from colorhist.reading.profiles.spaces import Curve, Floats, hdr_refusal, refuse_hdr


class Shaper(NamedTuple):
    """An RGB space as three curves to linear light, then a matrix to XYZ under D50."""

    curves: tuple[Callable[[Floats], Floats], ...]
    to_xyz: Floats


def color_model(profile: bytes) -> str:
    """What the profile describes: "RGB", "GRAY", "CMYK", or something we have no use for."""
    return profile[16:20].decode("latin-1").strip() if profile[36:40] == b"acsp" else ""


def read_shaper(profile: bytes) -> Shaper | None:
    """The RGB profile's curves and matrix, if they are all it has. Refuses HDR profiles."""
    try:
        tags = _read_tags(profile)
        _refuse_hdr_profile(tags)
        if profile[20:24] != b"XYZ " or b"A2B0" in tags or b"D2B0" in tags:
            return None
        curves = tuple(_read_curve(tags[name]) for name in (b"rTRC", b"gTRC", b"bTRC"))
        columns = [_read_fixed(tags[name], 8, 3) for name in (b"rXYZ", b"gXYZ", b"bXYZ")]
    except (LookupError, ValueError, ZeroDivisionError, struct.error):
        return None
    return Shaper(curves, np.array(columns).T)


def _read_tags(profile: bytes) -> dict[bytes, memoryview]:
    (count,) = struct.unpack_from(">I", profile, 128)
    table = struct.iter_unpack(">4sII", profile[132 : 132 + 12 * count])
    return {name: memoryview(profile)[start : start + size] for name, start, size in table}


def _refuse_hdr_profile(tags: dict[bytes, memoryview]) -> None:
    if b"cicp" in tags:
        refuse_hdr(tags[b"cicp"][9])
    # Profiles older than the cicp tag say it only in their name, in ASCII or UTF-16.
    name = bytes(tags.get(b"desc", b"")).replace(b"\0", b"")
    if match := re.search(rb"(?:2100|2020|P3)[ -~]*[ _-](PQ|HLG)", name):
        raise hdr_refusal(match[1].decode())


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
