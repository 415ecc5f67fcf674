from functools import partial
from itertools import pairwise

import numpy as np
import pytest

import colorhist as ch
import naive_descriptor as naive
from colorhist.evaluation import lookalikes
from internals import COLUMNS, pack, search, unpack

LARGE = 70_000  # Enough that a search gives up true bounds.


def looks_of(segment):
    return segment["look"].view(np.int8).astype(np.float32)


def segment_of(looks):
    blank = {name: np.zeros((len(looks), size), np.uint8) for name, size in COLUMNS.items()}
    return blank | naive.columns(looks, naive.tables())


def true_scores(looks, query):
    squares = ((looks - query) ** 2).sum(1).astype(float)
    return (1 - squares / (2 * naive.LENGTH) ** 2) ** 4


@pytest.fixture(scope="module")
def described(photos):
    random = np.random.default_rng(0)
    sources = [ch.read_image(path)[::2, ::2] for path in photos]

    def crop(source):
        y, x = (random.integers(max(side - 40, 1)) for side in source.shape[:2])
        return source[y : y + 40, x : x + 40, random.permutation(3)]

    return ch.descriptors([crop(sources[i % len(sources)]) for i in range(600)], threads=1)


@pytest.fixture(scope="module")
def large(described):
    """Blends of the looks of all but the last 40 crops."""
    random = np.random.default_rng(1)
    looks = looks_of(pack(described[:-40]))
    first, second = random.integers(len(looks), size=(2, LARGE))
    blends = looks[first] + random.random((LARGE, 1), np.float32) * looks[second]
    return segment_of((naive.LENGTH * naive.unit(blends)).round().clip(-128, 127))


@pytest.mark.parametrize("kind", [*lookalikes.KINDS, "frames"])
def test_images_that_are_much_alike_are_ranked_exactly(kind, photos):
    scene = ch.read_image(photos[0])[::4, ::4]
    draw = lookalikes.KINDS.get(kind, partial(lookalikes.frame, scene=scene))
    items = ch.descriptors(lookalikes.lookalikes(draw, 150), threads=1)
    segments, scores = [pack(items)], 1 - ch.pairwise_distances(items)
    for row, query in enumerate(items):
        best = np.sort(scores[row])[::-1]
        found = search(segments, query, k=3)
        assert found.rows[0] == row
        assert found.scores[:3] == pytest.approx(best[:3], abs=1e-12)
        assert len(search(segments, query, k=99, min_score=best[5] - 1e-12).rows) >= 6


def test_a_large_collection_loses_little_and_exact_loses_nothing(described, large):
    expected = true_scores(looks_of(large), looks_of(pack(described[-1:])))
    found = search([large], described[-1], k=50, exact=True)
    assert found.scores[:50] == pytest.approx(np.sort(expected)[:-51:-1], abs=1e-12)
    recalled = 0
    for query in described[-40:]:
        last = search([large], query, exact=True).scores[-1]
        recalled += np.count_nonzero(search([large], query).scores[:10] >= last)
    assert recalled >= 396
    for row in range(0, LARGE, LARGE // 20):
        assert row in search([large], unpack(large, row), k=1, min_score=1).rows


def test_no_split_changes_what_a_large_collection_gives(described, large, level):
    cuts = [0, 1, 77, 40_000, LARGE]
    allowed = np.random.default_rng(2).random(LARGE) < 0.8
    # Rows that are not allowed, on either side, make the search long enough for two threads.
    blank = {name: np.zeros((100_000, size), np.uint8) for name, size in COLUMNS.items()}
    parts = [blank, *({n: of[a:b] for n, of in large.items()} for a, b in pairwise(cuts)), blank]
    masks = [np.zeros(100_000, bool), *np.split(allowed, cuts[1:-1]), np.zeros(100_000, bool)]
    for query in described[-40::4]:
        expected = search([large], query, allowed=[allowed], threads=1)
        found = search(parts, query, allowed=masks, threads=2)
        assert found.scores.tolist() == expected.scores.tolist()
        rows = np.take(cuts, found.segments - 1) + found.rows
        assert sorted(rows) == sorted(expected.rows)
        assert allowed[rows].all()


@pytest.mark.parametrize(("liked", "unliked"), [(1, 0), (0, 1), (12, 8), (300, 200)])
def test_marks_give_the_query_of_a_ridge_regression(described, liked, unliked):
    segment = pack(described)
    looks, end = looks_of(segment), 1 + liked + unliked
    query = naive.refined(looks[: 1 + liked].astype(float), looks[1 + liked : end])
    marks = {"like": iter(described[1 : 1 + liked]), "unlike": described[1 + liked : end]}
    found = search([segment], described[0], k=len(described), **marks)
    assert found.scores == pytest.approx(true_scores(looks, query)[found.rows], abs=0.01)


def test_one_mark_moves_the_hits(described, photos):
    segments, query = [pack(described)], described[0]
    plain = search(segments, query, k=100).rows.tolist()
    assert plain[50] in search(segments, query, k=5, like=[described[plain[50]]]).rows
    assert plain[3] not in search(segments, query, k=5, unlike=[described[plain[3]]]).rows
    by_image, by_descriptor = (
        search(segments, query, like=[mark]) for mark in (photos[1], ch.describe(photos[1]))
    )
    assert by_image.scores.tolist() == by_descriptor.scores.tolist()


def test_mistaken_marks_are_named(described, photos):
    for name in ("like", "unlike"):
        for marks in (photos[0], described[0], ch.read_image(photos[0]), [described[0].histogram]):
            with pytest.raises(ch.ArgumentError, match=f"^{name}"):
                search([], described[0], **{name: marks})
        with pytest.raises(ch.ArgumentError, match=f"^{name} needs"):
            search([], described[0].histogram, **{name: described[:1]})


def test_expansion_and_marks_on_photos(data):
    paths = sorted((data / "wang").glob("*/*"))
    items = ch.descriptors(paths)
    segments, classes = [pack(items)], np.array([path.parent.name for path in paths])

    def precision(rows, query):
        ranks = 1 + np.flatnonzero(classes[rows] == classes[query])
        return np.mean(np.arange(1, len(ranks) + 1) / ranks)

    expanded, marked = [], []
    for query in range(0, 1000, 4):
        ask = partial(search, segments, items[query], k=1000)
        expanded.append(precision(ask(expand=True).rows[1:], query))
        seen = ask().rows[:21]
        like, unlike = (
            [items[row] for row in seen[1:] if (classes[row] == classes[query]) == same]
            for same in (True, False)
        )
        rows = ask(like=like, unlike=unlike).rows
        marked.append(precision(rows[~np.isin(rows, seen)], query))
    assert np.mean(expanded) > 0.74
    assert np.mean(marked) > 0.785
