"""Checks for arguments that many functions take. The core checks the ranges that it knows."""

import numbers
import operator
import os
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from colorhist.errors import ArgumentError, ArgumentTypeError

T = TypeVar("T")

_INT_MAX = 2**31 - 1


def wrong_type(name: str, wanted: str, value: object) -> ArgumentTypeError:
    """The error for an argument that is not what `wanted` describes."""
    return ArgumentTypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def integer(value: Any, name: str, *, low: int = 0, high: int = _INT_MAX) -> int:
    """`value` as an int from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise wrong_type(name, "an integer", value)
    if not low <= value <= high:
        limit = f"at least {low}" if value < low else f"at most {high}"
        raise ArgumentError(f"{name} must be {limit}")
    return operator.index(value)


def integers(values: Any, name: str, count: int) -> tuple[int, ...]:
    """`count` positive integers; a single one stands for all of them."""
    items = tuple(values) if np.iterable(values) else (values,) * count
    if len(items) != count:
        raise ArgumentError(f"{name} must be {count} integers, not {len(items)}")
    return tuple(integer(item, name, low=1) for item in items)


def real(value: Any, name: str) -> float:
    """`value` as a float, which may still be infinite or NaN."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise wrong_type(name, "a number", value)
    try:
        return float(value)
    except OverflowError:
        raise ArgumentError(f"{name} is too large") from None


def flag(value: Any, name: str) -> bool:
    """`value` as a bool. A string such as "false" is refused, since it would count as true."""
    if not isinstance(value, int | np.bool_):
        raise wrong_type(name, "True or False", value)
    return bool(value)


def choice(value: object, name: str, choices: Sequence[str | None]) -> int:
    """The position of `value` among `choices`."""
    if (value is None or isinstance(value, str)) and value in choices:
        return choices.index(value)
    shown = repr(value) if isinstance(value, str) else type(value).__name__
    raise ArgumentError(f"{name} must be one of {', '.join(map(repr, choices))}; got {shown}")


def number_array(values: Any, name: str) -> NDArray[Any]:
    """`values` as an array of booleans, integers or floats, in the machine's byte order."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ArgumentError(f"{name} must be a regular array of numbers") from error
    if array.dtype.kind not in "buif":
        raise wrong_type(name, "an array of real numbers", values)
    if array.dtype.isnative and array.flags.aligned:
        return array
    return array.astype(array.dtype.newbyteorder("="))


def listed(values: Iterable[T], name: str, wanted: str) -> list[T]:
    """`values` as a list."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise wrong_type(name, f"a list of {wanted}", values)
    return list(values)


def thread_count(threads: int | None) -> int:
    """How many threads to use; None means one for each core that this process may run on."""
    if threads is not None:
        return integer(threads, "threads", low=1)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
