"""Lists of colors as people type or save them."""

import csv
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import colorhist as ch
from colorhist._api.color import parse_color
from colorhist.cli.options import at_most_one, parsing

# The commas inside rgb(1, 2, 3) separate nothing.
_COMMA = re.compile(r",(?![^()]*\))")
_QUOTED = re.compile(r'"[^"]*"')
_CODE = re.compile(r"#|rgb\(|[0-9a-f]{6}$", re.IGNORECASE)
_HEX_HEADING = re.compile(r"hex([ _-]?(code|value|colou?r))?")


def _items(texts: Sequence[str]) -> list[str]:
    items = [item.strip() for text in texts for item in _COMMA.split(text) if item.strip()]
    if not items:
        raise ch.ArgumentError("no color is given; put a list with # in it in quotes")
    return items


def _amounts(texts: Sequence[str]) -> list[tuple[str, float | None, bool]]:
    """Each color of "navy:70,gold:30%,red", its number, and whether that has a percent sign."""
    entries: list[tuple[str, float | None, bool]] = []
    for item in _items(texts):
        color, colon, amount = (part.strip() for part in item.partition(":"))
        parse_color(color)
        try:
            number = float(amount.removesuffix("%")) if colon else None
        except ValueError:
            number = math.nan
        if number is not None and not 0 <= number < math.inf:
            raise ch.ArgumentError(f"{item!r} needs a number from 0 up after its colon")
        entries.append((color, number, amount.endswith("%")))
    return entries


def parse_mix(texts: Sequence[str]) -> ch.Histogram:
    """The mix "navy:70,gold:30", on any scale, or "navy,gold" for equal parts."""
    entries = _amounts(texts)
    if len({number is None for _, number, _ in entries}) > 1:
        raise ch.ArgumentError("give every color an amount, as in 'navy:70,gold:30', or none")
    if any(signed for *_, signed in entries) and any(n and n < 1 and not s for _, n, s in entries):
        raise ch.ArgumentError("give the amounts as percentages or as fractions, not both")
    weights: dict[str, float] = {}
    for color, number, _ in entries:
        weights[color] = weights.get(color, 0) + (1 if number is None else number)
    return ch.Histogram.from_colors(weights)


def parse_shares(texts: Sequence[str], default: float) -> dict[str, float]:
    """Each color's share from 0 to 1. "red:5%", "red:5" and "red:0.05" are the same."""
    entries = _amounts(texts)
    bare = [number for _, number, signed in entries if number and not signed]
    in_percent = any(number > 1 for number in bare)
    if any(number < 1 for number in bare) if in_percent else 1 in bare:
        raise ch.ArgumentError("the shares could be fractions or percentages; add a % to each")
    shares = {}
    for color, number, signed in entries:
        share = default if number is None else number / (100 if signed or in_percent else 1)
        if share > 1:
            raise ch.ArgumentError(f"the share of {color!r} is over 100%")
        if color in shares:
            raise ch.ArgumentError(f"{color!r} is given twice")
        shares[color] = share
    return shares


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
            pairs = [item.rpartition("=")[::2] for item in _items([text or ""])]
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
        cells = _COMMA.split(",".join(cells))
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
