"""The command line end to end, each run in a new process: start-up, then every command."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import duration, photos, print_table, race


def python(*arguments: object) -> Callable[[], None]:
    """A job that runs Python to its end."""
    command = [sys.executable, *map(str, arguments)]

    def job() -> None:
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)

    return job


def colorhist(*arguments: object) -> Callable[[], None]:
    """A job that runs the command."""
    return python("-m", "colorhist", *arguments)


def start_up(small: Path) -> None:
    def in_color() -> None:
        reader, screen = os.openpty()
        colored = os.environ | {"TERM": "xterm-256color", "NO_COLOR": ""}
        command = [sys.executable, "-m", "colorhist", "palette", small]
        subprocess.run(command, stdout=screen, env=colored, check=True)
        os.close(screen)
        os.close(reader)

    jobs = {
        "`import numpy, PIL.Image`": python("-c", "import numpy, PIL.Image"),
        "`import colorhist`": python("-c", "import colorhist"),
        "`colorhist palette`, one small file": colorhist("palette", small),
        "The same as swatches in a terminal": in_color,
    }
    best = race(jobs, rounds=10)
    floor = next(iter(best.values()))
    print_table(
        ("Start-up", "Time", "More than the first"),
        ((job, duration(t), duration(t - floor) if t != floor else "") for job, t in best.items()),
    )


def commands(small: Path, large: Path, work: Path) -> None:
    wang, sheet = small.parents[1], work / "sheet.html"

    def index_afresh() -> None:
        shutil.rmtree(work / "cache", ignore_errors=True)
        colorhist("index", wang)()

    jobs = {
        "`index`, first time": index_afresh,
        "`index`, nothing changed": colorhist("index", wang),
        "`search`": colorhist("search", small, wang),
        "`search --colors`": colorhist("search", "--colors", "navy:70,gold:30", wang),
        "`search --containing`": colorhist("search", "--containing", "red:5%", wang),
        "`search --region`": colorhist("search", "--region", small, wang),
        "`search -k 100 --html`": colorhist("search", small, wang, "-k", 100, "--html", sheet),
        "`duplicates`": colorhist("duplicates", wang),
        "`stats --csv`": colorhist("stats", wang, "--csv"),
        "`tag`": colorhist("tag", wang),
        "`palette`": colorhist("palette", wang, "--json"),
        "`palette --combine`": colorhist("palette", wang, "--combine"),
        "`cluster -k 10`": colorhist("cluster", wang, "-k", 10),
        "`classify`, 100 images": colorhist("classify", small.parent, "--examples", wang),
        "`compare`, 100 images": colorhist("compare", small.parent),
        "`palette`, one large photo": colorhist("palette", large),
        "`quantize -n 8` to PNG, one large photo": colorhist(
            "quantize", large, work / "out.png", "-n", 8, "--force"
        ),
    }
    best = race(jobs, rounds=2)
    print_table(("Command", "Time"), ((job, duration(time)) for job, time in best.items()))


def main() -> None:
    small, large = photos("wang")[0], photos("large")[0]
    with tempfile.TemporaryDirectory() as work:
        os.environ["COLORHIST_CACHE"] = os.path.join(work, "cache")
        # An installed package has its bytecode. The first round writes it, and is never the best.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = os.path.join(work, "bytecode")
        start_up(small)
        if "--start-up" not in sys.argv:
            commands(small, large, Path(work))


if __name__ == "__main__":
    main()
