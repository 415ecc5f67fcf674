"""What an index knows of each image, as columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from colorhist import _core
from colorhist.index.search.matches import native_segments
from colorhist.index.search.selection import Selection

# A second word for the subject must name this much of it.
_LEAST_SECOND_SHARE = 0.1


def table(selection: Selection) -> dict[str, NDArray[Any]]:
    """A row for each selected image, in order of id."""
    entries = list(selection.entries())
    order = np.array(sorted(range(len(entries)), key=entries.__getitem__), np.intp)

    rows, words = (
        native_segments(selection.segments, selection.allowed),
        np.array(_core.COLOR_WORDS),
    )
    facts = {name: column[order] for name, column in _core.gather_facts(rows).items()}
    whole, subject = (
        _core.gather_words(rows, of).reshape(-1, len(words))[order] for of in (False, True)
    )
    first, second = np.argsort(-subject, axis=1, kind="stable")[:, :2].T
    has_second = subject[np.arange(len(second)), second] >= _LEAST_SECOND_SHARE
    return {
        "id": np.array([id for _, id in entries], object)[order],
        "width": facts["width"],
        "height": facts["height"],
        **dict(zip(_core.COLOR_WORDS, whole.T.copy(), strict=True)),
        "subject": words[first],
        "subject_second": np.where(has_second, words[second], ""),
        "lightness": facts["lightness"] / 2.55,
        "colorfulness": facts["colorfulness"] / 2,
        "monochrome": facts["monochrome"] != 0,
        "provisional": facts["provisional"] != 0,
    }
