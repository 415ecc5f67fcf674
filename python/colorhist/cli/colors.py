"""Lists of swatches as people type or save them."""

import csv
import re
from dataclasses import dataclass

import colorhist as ch
from colorhist._api.color import parse_color
from colorhist._api.vocabulary import COMMA, split_list
from colorhist.cli.options import at_most_one, parsing

_QUOTED = re.compile(r'"[^"]*"')
_CODE = re.compile(r"#|rgb\(|[0-9a-f]{6}$", re.IGNORECASE)
_HEX_HEADING = re.compile(r"hex([ _-]?(code|value|colou?r))?")


@dataclass(frozen=True)
class NamedSwatches:
    """A user's own colors, and what the user calls them."""

    binning: ch.Swatches
    names: list[str]


def chosen_swatches(text: str | None, path: str | None, n: int | None) -> NamedSwatches | None:
    """The colors of --swatches or --swatches-file, which take the place of -n."""
    at_most_one({"-n": n, "--swatches": text, "--swatches-file": path})
    if text is None and path is None:
        return None
    with parsing("--swatches" if path is None else "--swatches-file"):
        if path is None:
            pairs = [item.rpartition("=")[::2] for item in split_list([text or ""])]
        else:
            pairs = _read_swatches(path)
        binning = ch.Swatches([color for _, color in pairs])
    return NamedSwatches(binning, [name.strip() or color.strip() for name, color in pairs])


def _read_rows(path: str) -> list[tuple[int, list[str]]]:
    """The rows that are not blank, each with its line number."""
    try:
        with open(path, encoding="utf-8-sig", newline="") as file:
            lines = list(file)
        # Spreadsheets save with semicolons where the comma is the decimal mark.
        first = _QUOTED.sub("", next((line.strip() for line in lines if line.strip()), ""))
        delimiter = next((mark for mark in "\t;" if mark in first), ",")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        return [(reader.line_num, row) for row in reader if "".join(row).strip()]
    except OSError as error:
        raise ch.ArgumentError(f"cannot read {path!r}: {error.strerror}") from error
    except (UnicodeError, csv.Error) as error:
        raise ch.ArgumentError(f"{path!r} is not CSV in UTF-8; save it as that") from error


def _bare_swatch(row: list[str]) -> tuple[str, str]:
    """The name and color in a row of a file without headings."""
    cells = [cell.strip() for cell in row if cell.strip()]
    if len(cells) > 2:  # An unquoted rgb(1, 2, 3) is spread over three cells.
        cells = COMMA.split(",".join(cells))
    if len(cells) > 2:
        raise ch.ArgumentError("there are several columns, but none is headed 'hex' or 'color'")
    # A name such as "Navy" is a color too, so a code wins on either side.
    if _CODE.match(cells[0]) and not _CODE.match(cells[-1]):
        cells.reverse()
    return cells[0], cells[-1]


def _read_swatches(path: str) -> list[tuple[str, str]]:
    rows = _read_rows(path)
    headings = [cell.strip().lower() for cell in rows[0][1]] if rows else []
    # Beside a column "hex", a column "color" holds names.
    columns = [heading for heading in headings if _HEX_HEADING.fullmatch(heading)]
    columns += [heading for heading in headings if heading in ("color", "colour")]
    label = "name" if "name" in headings or not columns else columns[-1]
    pairs = []
    for line, row in rows[1:] if columns else rows:
        record = dict(zip(headings, row, strict=False))
        try:
            name, color = (
                (record.get(label, ""), record.get(columns[0], ""))
                if columns
                else _bare_swatch(row)
            )
            parse_color(color)
        except ch.ArgumentError as error:
            raise ch.ArgumentError(f"{path!r}, line {line}: {error}") from None
        pairs.append((name, color))
    if not pairs:
        raise ch.ArgumentError(f"{path!r} lists no colors")
    return pairs
