"""CSV in which users' text stays text, also in a spreadsheet."""

import csv
import io
import os
import re
from collections.abc import Iterable

from colorhist.display.text import printable


def text_cell(text: str, guard: str = "'") -> str:
    """`text` on one line, behind `guard` if a spreadsheet would otherwise compute it."""
    text = printable(text)
    return guard + text if re.match(r"\s*[-=+@].", text) else text


def path_cell(path: str) -> str:
    """The same for a path, which behind "./" still leads to its file."""
    return text_cell(path, os.curdir + os.sep)


def csv_rows(rows: Iterable[Iterable[object]]) -> str:
    """Lines of CSV. Text is always quoted, since some spreadsheets split at semicolons."""
    lines = io.StringIO()
    csv.writer(lines, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(rows)
    return lines.getvalue()
