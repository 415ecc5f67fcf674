"""What the benchmark scripts share. Import it first: it holds every peer to one thread."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

for _variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
    os.environ[_variable] = "1"
sys.path.append(str(Path(__file__).parents[1] / "tests"))


def photos(folder: str, count: int | None = None) -> list[Path]:
    """The photos of a data set under COLORHIST_DATA, or `count` of them, evenly spaced."""
    if "COLORHIST_DATA" not in os.environ:
        raise SystemExit("Set COLORHIST_DATA to the data folder; see docs/benchmarks.md.")
    root = Path(os.environ["COLORHIST_DATA"], folder)
    paths = sorted(path for path in root.rglob("*") if path.suffix in (".jpg", ".png"))
    return paths if count is None else paths[:: max(1, len(paths) // count)][:count]


def race(jobs: Mapping[str, Callable[[], object]], *, rounds: int = 5) -> dict[str, float]:
    """Each job's best time in seconds. The jobs take turns, so that drift hits them alike."""
    best = dict.fromkeys(jobs, float("inf"))
    for _ in range(rounds):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            best[name] = min(best[name], time.perf_counter() - start)
    return best


def each(function: Callable[..., object], items: Sequence[object]) -> Callable[[], None]:
    """A job that calls `function` on every item and keeps no result."""

    def job() -> None:
        for item in items:
            function(item)

    return job


def duration(seconds: float) -> str:
    """Seconds to three figures, in the unit that suits them."""
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size * 0.9995:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table, each row as soon as it is measured."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


VERSUS = ("Job", "colorhist", "Peer", "Speedup")


def versus(
    job: str,
    ours: Callable[[], object],
    peer: Callable[[], object],
    *,
    per: int = 1,
    rounds: int = 5,
) -> tuple[str, str, str, str]:
    """One row under VERSUS. Each callable does the job `per` times."""
    best = race({"ours": ours, "peer": peer}, rounds=rounds)
    speedup = f"{best['peer'] / best['ours']:.2f}×"
    return job, duration(best["ours"] / per), duration(best["peer"] / per), speedup
