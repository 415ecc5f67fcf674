"""A histogram as HTML. Styles are inline, since a notebook's output has no head to put them in."""

import html

import numpy as np

from colorhist._histogram import Histogram
from colorhist.display.text import counted, percent, printable

FONT = "font:13px/1.4 system-ui,sans-serif"
# Translucent gray suits light and dark pages alike.
OUTLINE = "outline:1px solid #8884;outline-offset:-1px"

_MOST_IN_BAR, _MOST_IN_LEGEND = 128, 12


def escape(text: object) -> str:
    """`text` for an element's content or a quoted attribute."""
    return html.escape(printable(text))


def _largest_first(histogram: Histogram) -> list[tuple[str, float]]:
    shares, colors = histogram.shares, histogram.hex
    return [(colors[i], shares[i]) for i in np.argsort(-shares, kind="stable") if shares[i] > 0]


def color_bar(histogram: Histogram, height: int, *, radius: int = 0) -> str:
    """A strip, `height` pixels tall, in which each color is as wide as its share."""
    bins = _largest_first(histogram)
    parts = [
        f'<span title="{color} {escape(percent(share))}" '
        f'style="flex:{1000 * share:.2f} 0 1px;background:{color}"></span>'
        for color, share in bins[:_MOST_IN_BAR]
    ]
    if rest := sum(share for _, share in bins[_MOST_IN_BAR:]):
        parts.append(
            f'<span title="{counted(len(bins) - _MOST_IN_BAR, "smaller bin")}" '
            f'style="flex:{1000 * rest:.2f} 0 1px;'
            'background:repeating-linear-gradient(45deg,#8886 0 3px,#8881 0 6px)"></span>'
        )
    return (
        f'<div style="display:flex;height:{height}px;border-radius:{radius}px;overflow:hidden;'
        f'{OUTLINE}">{"".join(parts)}</div>'
    )


def histogram_html(histogram: Histogram) -> str:
    """A bar, with the values of the largest bins under it."""
    bins = _largest_first(histogram)
    legend = [
        '<span style="display:flex;align-items:center;gap:6px;white-space:nowrap">'
        f'<span style="width:14px;height:14px;border-radius:3px;background:{color};{OUTLINE}">'
        f'</span><span style="font-family:ui-monospace,monospace">{color}</span>'
        f'<span style="opacity:.65">{escape(percent(share))}</span></span>'
        for color, share in bins[:_MOST_IN_LEGEND]
    ]
    summary = counted(len(histogram), "bin") + ("" if bins else ", all empty")
    if len(legend) < len(bins):
        summary = f"the largest {len(legend)} of {summary}"
    return (
        f'<div style="max-width:600px;{FONT}">{color_bar(histogram, 36, radius=6)}'
        '<div style="display:grid;grid-template-columns:repeat(auto-fill,minmax(136px,1fr));'
        f'gap:4px 10px;margin:8px 0 4px">{"".join(legend)}</div>'
        f'<div style="opacity:.65">{summary}</div></div>'
    )
