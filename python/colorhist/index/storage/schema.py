"""The columns that each version of the descriptor gives a segment."""

import json
from typing import NamedTuple

from colorhist._descriptor import SETTINGS


class Schema(NamedTuple):
    """A version of the descriptor, as a catalog records it."""

    settings: str
    version: int
    columns: tuple[tuple[str, int], ...]
    """Each column's name and the bytes in a row of it, in the order that they are stored."""


def _parsed(settings: str) -> Schema:
    values = json.loads(settings)
    return Schema(settings, values["version"], tuple(values["columns"].items()))


FIRST = _parsed(
    '{"version": 1, "working_pixels": 24576, "columns": {"sketch": 32, "look": 256, "mix": 160,'
    ' "words": 22, "tones": 32, "bins": 384, "windows": 770}}'
)
CURRENT = _parsed(json.dumps(SETTINGS))

SCHEMAS = {schema.settings: schema for schema in (FIRST, CURRENT)}
"""Those that the core can read, by their text in a catalog."""
