"""Which instruction set the core runs on."""

from colorhist import _core
from colorhist._support.arguments import choice


def simd_levels() -> list[str]:
    """The levels that this CPU can run, slowest first: "baseline", "avx2", "avx512"."""
    return _core.simd_levels()


def simd_level() -> str:
    """The level in use: the fastest, unless COLORHIST_SIMD or `set_simd_level` names another."""
    return _core.simd_level()


def set_simd_level(level: str) -> None:
    """Sets the level for the whole process."""
    choice(level, "level", simd_levels())
    _core.set_simd_level(level)
