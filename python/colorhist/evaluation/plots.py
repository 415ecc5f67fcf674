"""Draws charts on a figure of its own, leaving pyplot's state and backend alone."""

from __future__ import annotations

from typing import TYPE_CHECKING

from colorhist.errors import MissingExtraError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from colorhist.evaluation.report import Chart

_COLUMNS = 3
_MARKERS = "osD^vPX*<>hpd"
_COLORS = (*(f"C{n}" for n in range(10)), "black", "navy", "darkred")


def draw(charts: list[Chart]) -> Figure:
    """The charts in a grid, above one legend. A name has the same look in all of them."""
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
    for position, chart in enumerate(charts, 1):
        axes = figure.add_subplot(rows, columns, position, xlabel=chart.x, ylabel=chart.y)
        axes.set_title(chart.title, fontsize="medium")
        for name, series in chart.series.items():
            look = names.index(name)
            (legend[name],) = axes.plot(
                *zip(*series, strict=True),
                color=_COLORS[look % len(_COLORS)],
                marker=_MARKERS[look % len(_MARKERS)],
                markersize=4,
                markerfacecolor="none",
                linestyle="none" if chart.scatter else "-",
                linewidth=1.2,
            )
        if chart.scatter:
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
            axes.xaxis.set_major_formatter("{x:g}")
            axes.tick_params(which="minor", labelbottom=False)
        elif chart.x == "k":
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        # No measure is negative, so a flat line at 0 should not be centered.
        bottom, top = axes.get_ylim()
        axes.set_ylim(max(bottom, -0.05 * top), top)
        axes.grid(alpha=0.3)
    figure.legend(
        legend.values(),
        legend.keys(),
        loc="outside lower center",
        ncols=max(columns + 1, 2),
        fontsize="small",
        frameon=False,
    )
    return figure
