"""What an update returns. Pickles name this module."""

from typing import NamedTuple


class UpdateReport(NamedTuple):
    """How many images `Index.update` added, updated, removed and left alone, and what failed."""

    added: int
    updated: int
    removed: int
    unchanged: int
    failed: dict[str, str]
    """By path, why each file or folder could not be read, on this run or an earlier one."""
