"""What an experiment found, and its forms as JSON, Markdown and a plot."""

import io
import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeAlias

Cell: TypeAlias = str | int | float | None

SAMPLED = " (sample)"
"""Ends the name of a method that answered only some of the queries."""


@dataclass(frozen=True)
class Table:
    """Rows of named cells. A cell that is missing or None was not measured."""

    title: str
    rows: list[dict[str, Cell]]

    def to_markdown(self) -> str:
        """The table under its title, with columns padded so that it also reads as plain text."""
        names = list(dict.fromkeys(name for row in self.rows for name in row))
        columns = []
        for name in names:
            values = [row.get(name) for row in self.rows]
            large = any(isinstance(value, float) and value >= 100 for value in values)
            cells = [name, *(_shown(value, 1 if large else 3) for value in values)]
            width, text = max(3, *map(len, cells)), isinstance(values[0], str)
            cells.insert(1, "-" * (width - 1) + ("-" if text else ":"))
            columns.append([cell.ljust(width) if text else cell.rjust(width) for cell in cells])
        lines = [f"| {' | '.join(line)} |\n" for line in zip(*columns, strict=True)]
        return f"## {self.title}\n\n" + "".join(lines)


def _shown(value: Cell, decimals: int) -> str:
    if isinstance(value, float):
        return f"{value:.{decimals}f}"
    return "–" if value is None else str(value)


@dataclass(frozen=True)
class Chart:
    """One panel of a plot: for each name, its points as (x, y)."""

    title: str
    x: str
    y: str
    series: dict[str, list[tuple[float, float]]]
    scatter: bool = False
    """Whether the points stand alone, on a logarithmic x axis."""
    baseline: str | None = None
    """The series that the others are measured against."""


def points(xs: Iterable[float], ys: Iterable[float]) -> list[tuple[float, float]]:
    """A series of plain floats, as JSON needs them."""
    return [(float(x), float(y)) for x, y in zip(xs, ys, strict=True)]


@dataclass(frozen=True)
class Report:
    """The outcome of one experiment."""

    experiment: str
    settings: dict[str, Cell]
    tables: list[Table]
    charts: list[Chart]

    def to_dict(self) -> dict[str, Any]:
        """Everything, at full precision and ready for JSON."""
        return asdict(self)

    def to_markdown(self) -> str:
        """The settings and the tables."""
        settings = "; ".join(f"{name} {value}" for name, value in self.settings.items())
        tables = "\n".join(table.to_markdown() for table in self.tables)
        return f"# {self.experiment}\n\nSettings: {settings}.\n\n{tables}"

    def files(self) -> dict[str, bytes]:
        """The names and contents of the JSON, the Markdown and the plot (`eval` extra)."""
        from colorhist.evaluation.plots import draw

        picture = io.BytesIO()
        draw(self.charts).savefig(picture, format="png")
        text = json.dumps(self.to_dict(), indent=1, allow_nan=False) + "\n"
        return {
            f"{self.experiment}.json": text.encode(),
            f"{self.experiment}.md": self.to_markdown().encode(),
            f"{self.experiment}.png": picture.getvalue(),
        }

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes `files` into `folder`, which is made if need be."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name, content in self.files().items():
            Path(folder, name).write_bytes(content)
