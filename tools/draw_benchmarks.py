"""Draws the chart in docs/benchmarks.md from the table of speedups on that page."""

import re
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"
ROW = re.compile(r"^\| ([^|]+) \| ([^|]+) \|.*\| ([\d.]+)× \|", re.MULTILINE)

rows = ROW.findall((DOCS / "benchmarks.md").read_text(encoding="utf-8"))
rows.sort(key=lambda row: float(row[2]))
ratios = [float(ratio) for *_, ratio in rows]
figure = Figure((9, 0.26 * len(rows) + 0.9), layout="constrained")
axes = figure.subplots()
colors = ["#2b6cb0" if ratio >= 1 else "#c05621" for ratio in ratios]
axes.barh(range(len(rows)), [ratio - 1 for ratio in ratios], left=1, color=colors)
axes.set_yticks(range(len(rows)), [f"{job} / {peer}".replace("`", "") for job, peer, _ in rows])
axes.set_xscale("log")
ticks = [0.25, 0.5, 1, 2, 4, 10, 30, 100, 400]
axes.set_xticks(ticks, [f"{tick:g}×" for tick in ticks])
axes.minorticks_off()
axes.set(xlabel="The peer's time over colorhist's", ymargin=0.01)
axes.tick_params(labelsize=8)
axes.grid(axis="x", alpha=0.3)
axes.axvline(1, color="black", linewidth=0.8)
figure.savefig(DOCS / "images" / "speedups.png", dpi=100)
