"""Draws charts on a figure of its own, leaving pyplot's state and backend alone."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from colorhist.errors import MissingExtraError
from colorhist.evaluation.report import SAMPLED

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from colorhist.evaluation.report import Chart

_COLUMNS = 3
_MARKERS = "osD^vPX*<>hpd"
_COLORS = ("black", *(f"C{n}" for n in range(10)), "navy", "darkred")
# A name's place in its family decides its look in every plot. Families do not meet in a plot.
_OURS = ("adaptive + wc", "search")
_FAMILIES = (
    (
        *("count intersection", *_OURS, "clustered + jensen", "clustered + l2", "clustered + wc"),
        *(
            "adaptive + emd",
            "adaptive + partial_emd",
            "count intersection, full size",
            "region search",
        ),
    ),
    (
        *("plain", *_OURS, "additive", "laplacian_squared", "laplacian", "inverse_laplacian"),
        *("probability", "multiplicative", "entropy", "fuzzy_probability", "fuzzy_entropy"),
        "search, expanded",
    ),
    ("regular Lab", "adaptive, literal", "adaptive, default", "clustered"),
)
_PLACES = {name: place for family in _FAMILIES for place, name in enumerate(family)}


def _style(name: str, position: int, chart: Chart) -> dict[str, Any]:
    """A series on a sample is dashed, and the baseline is bold."""
    method = name.removesuffix(SAMPLED)
    place, baseline = _PLACES.get(method, position), name == chart.baseline
    return {
        "color": _COLORS[place % len(_COLORS)],
        "marker": _MARKERS[place % len(_MARKERS)],
        "markersize": 5 if baseline else 4,
        "markerfacecolor": None if baseline else "none",
        "linestyle": "none" if chart.scatter else "-" if method == name else "--",
        "linewidth": 3 if baseline else 1.2,
        "zorder": 3 if baseline else 2,
    }


def draw(charts: list[Chart]) -> Figure:
    """The charts in a grid, above one legend. Those that plot one measure share its axis."""
    try:
        from matplotlib.figure import Figure
        from matplotlib.ticker import LogLocator, MaxNLocator
    except ImportError as error:
        raise MissingExtraError.for_extra("Plotting", "eval") from error

    columns = 2 if len(charts) == 4 else min(len(charts), _COLUMNS)
    rows = -(-len(charts) // columns)
    names = list(dict.fromkeys(name for chart in charts for name in chart.series))
    size = max(3.6 * columns, 7), 3 * rows + 0.9
    figure = Figure(figsize=size, dpi=100, layout="constrained")
    legend = {}
    by_x: dict[str, Axes] = {}
    by_y: dict[str, Axes] = {}
    for position, chart in enumerate(charts, 1):
        axes = figure.add_subplot(
            rows, columns, position, sharex=by_x.get(chart.x), sharey=by_y.get(chart.y)
        )
        by_x[chart.x] = by_y[chart.y] = axes
        axes.set(xlabel=chart.x, ylabel=chart.y)
        axes.set_title(chart.title, fontsize="medium")
        for name, series in chart.series.items():
            style = _style(name, names.index(name), chart)
            label = f"{name} (baseline)" if name == chart.baseline else name
            (legend[label],) = axes.plot(*zip(*series, strict=True), **style)
        if chart.scatter:
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
            axes.xaxis.set_major_formatter("{x:g}")
            axes.tick_params(which="minor", labelbottom=False)
        elif chart.x == "k":
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.grid(alpha=0.3)
    for axes in by_y.values():
        # No measure is negative, so a flat line at 0 should not be centered.
        bottom, top = axes.get_ylim()
        axes.set_ylim(max(bottom, -0.05 * top), top)
    figure.legend(
        legend.values(),
        legend.keys(),
        loc="outside lower center",
        ncols=max(columns + 1, 2),
        fontsize="small",
        frameon=False,
    )
    return figure
