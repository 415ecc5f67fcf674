"""Reads fields that are not whole bytes."""

from typing import Literal


class Bits:
    """The first bits of some data. Reading past their end raises EOFError."""

    def __init__(self, data: bytes, order: Literal["big", "little"]) -> None:
        self._value, self._order = int.from_bytes(data, order), order
        self._size, self._position = 8 * len(data), 0

    def __call__(self, count: int = 1) -> int:
        """The next `count` bits as a number."""
        start = self._position
        self._position += count
        if self._position > self._size:
            raise EOFError("a header ends too soon")
        shift = start if self._order == "little" else self._size - self._position
        return self._value >> shift & (1 << count) - 1
