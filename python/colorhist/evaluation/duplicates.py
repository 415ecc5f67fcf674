"""How many edited copies are found among photos and lookalikes, and how many false pairs."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from colorhist._core import COPY_SCORE
from colorhist._descriptor import describe
from colorhist.evaluation.context import Context
from colorhist.evaluation.edits import EDITS, Edit, two_edits
from colorhist.evaluation.lookalikes import KINDS
from colorhist.evaluation.photos import Photo, list_photos, small_photo, too_few
from colorhist.evaluation.report import Cell, Chart, Report, Table, points
from colorhist.index import Index, Pair

TWO_EDITS = "two edits"

_PHOTOS, _QUERIES = 2000, 100
_PHOTOS_FOR_EACH_LOOKALIKE = 4  # of each kind
_PAIRS_OF_EDITS = 4  # for each query
_THRESHOLDS = (0.3, 0.4, COPY_SCORE, 0.6, 0.7)
_SHOWN = 20


class Case(NamedTuple):
    """An image of the test, which `make` reads or draws."""

    name: str
    kind: str
    """Either "photos", one of the kinds of lookalike, or an edit."""
    source: int
    """The position of the unedited case."""
    make: Callable[[], Photo]


def copy_cases(photos: Sequence[str], queries: int, seed: int) -> tuple[list[Case], list[Case]]:
    """The photos and as many lookalikes; and the edited copies of the first `queries` photos."""
    originals = [
        Case(photo, "photos", i, partial(small_photo, photo)) for i, photo in enumerate(photos)
    ]
    for kind, draw in KINDS.items():
        for number in range(len(photos) // _PHOTOS_FOR_EACH_LOOKALIKE):
            make = partial(_drawn, draw, [seed, len(originals)])
            originals.append(Case(f"{kind} {number}", kind, len(originals), make))
    edits: list[tuple[str, Edit]] = [*EDITS.items(), *[(TWO_EDITS, two_edits)] * _PAIRS_OF_EDITS]
    copies = [
        Case(f"{name} ({kind})", kind, source, partial(_edited, make, edit, [seed, source, number]))
        for name, _, source, make in originals[: min(queries, len(photos))]
        for number, (kind, edit) in enumerate(edits, 1)
    ]
    return originals, copies


def _drawn(draw: Callable[[np.random.Generator], Photo], seed: list[int]) -> Photo:
    return draw(np.random.default_rng(seed))


def _edited(make: Callable[[], Photo], edit: Edit, seed: list[int]) -> Photo:
    layer = Image.fromarray(make()).convert("RGBA")
    image = Image.new("RGB", layer.size, "white")
    image.paste(layer, mask=layer)
    return np.asarray(edit(image, np.random.default_rng(seed)))


def duplicates(context: Context) -> Report:
    """Each copy must be paired with its own original, with no help from the other copies."""
    images = list_photos(context.folder, context.on_error)
    order = np.random.default_rng(context.seed).permutation(len(images))
    drawn = [str(images[i]) for i in order[: context.photos or _PHOTOS]]
    read = context.each("Reading", lambda image: small_photo(image).shape, drawn, context.on_error)
    photos = [image for image, _ in read]
    if len(photos) < 2:
        raise too_few(len(photos), 2, "to tell them apart")
    originals, copies = copy_cases(photos, context.queries or _QUERIES, context.seed)
    with Index() as index, Index() as edited:
        for into, cases in (index, originals), (edited, copies):
            made = context.map("Describing", lambda case: describe(case.make(), threads=1), cases)
            into.add(range(len(cases)), made)
        within, across = (
            index.duplicates(other, min_score=_THRESHOLDS[0], threads=context.threads).pairs
            for other in (None, edited)
        )

    scores = np.zeros(len(copies))
    # Two originals make one false pair, however many of their copies repeat it.
    false: dict[tuple[int, int], Pair] = {}
    for pairs, cases in (within, originals), (across, copies):
        for a, b, score, recolored in pairs:
            first, second = originals[int(a)], cases[int(b)]
            if first.source == second.source:
                scores[int(b)] = score
                continue
            key = min(first.source, second.source), max(first.source, second.source)
            if key not in false or score > false[key].score:
                false[key] = Pair(first.name, second.name, score, recolored)
    compared = len(originals) * (len(originals) - 1) // 2 + (len(originals) - 1) * len(copies)
    kinds = np.array([case.kind for case in copies])

    def recall(threshold: float, chosen: NDArray[np.bool_]) -> float:
        return float(np.mean(scores[chosen] >= threshold))

    curves = {
        name: [recall(threshold, chosen) for threshold in _THRESHOLDS]
        for name, chosen in (("one edit", kinds != TWO_EDITS), (TWO_EDITS, kinds == TWO_EDITS))
    }
    counts = [sum(pair.score >= least for pair in false.values()) for least in _THRESHOLDS]
    summary: list[dict[str, Cell]] = [
        {
            "min_score": threshold,
            **{name: curve[i] for name, curve in curves.items()},
            "false pairs": counts[i],
            "in a million": counts[i] / compared * 1e6,
        }
        for i, threshold in enumerate(_THRESHOLDS)
    ]
    by_edit: list[dict[str, Cell]] = [
        {"edit": edit, "recall": recall(COPY_SCORE, kinds == edit)} for edit in EDITS
    ]
    wrong = Counter(originals[b].kind for (_, b), p in false.items() if p.score >= COPY_SCORE)
    by_kind: list[dict[str, Cell]] = [
        {"kind": kind, "images": count, "false pairs": wrong[kind]}
        for kind, count in Counter(case.kind for case in originals).items()
    ]
    top = sorted(false.values(), key=lambda pair: -pair.score)[:_SHOWN]
    tables = [
        Table("Recall and false pairs", summary),
        Table("Recall at the default", by_edit),
        Table("False pairs at the default", by_kind),
    ]
    if top:
        rows: list[dict[str, Cell]] = [{"a": p.a, "b": p.b, "score": p.score} for p in top]
        tables.append(Table("The top false pairs, which may be true copies in the folder", rows))
    series = {name: points(_THRESHOLDS, curve) for name, curve in curves.items()}
    chart = Chart("Copies found", "min_score", "recall", series)
    settings: dict[str, Cell] = {"seed": context.seed, "photos": len(photos), "copies": len(copies)}
    return Report("duplicates", settings, tables, [chart])
