import numpy as np
import pytest

import colorhist as ch
from internals import pack, search, unpack
from samples import random_segment

COUNT = 4000


@pytest.fixture(scope="module")
def described(photos):
    """Enough crops for a search to use its first pass, and then a few more as queries."""
    random = np.random.default_rng(0)
    sources = [ch.read_image(path)[::4, ::4] for path in photos]

    def crop(source):
        y, x = (random.integers(max(side - 20, 1)) for side in source.shape[:2])
        return (source[y : y + 20, x : x + 20] / 255 * random.uniform(0.7, 1, 3)).clip(0, 1)

    return ch.descriptors([crop(sources[i % len(sources)]) for i in range(COUNT + 20)], threads=1)


@pytest.fixture(scope="module")
def whole(described):
    return pack(described[:COUNT])


@pytest.fixture(params=["example", "expanded", "mix"])
def ask(request, described):
    """Searches in one of the three ways."""
    query = described[-1].histogram if request.param == "mix" else described[-1]
    return lambda segments, **options: search(
        segments, query, expand=request.param == "expanded", **options
    )


def rows_of(segment, rows):
    return {name: column[rows] for name, column in segment.items()}


@pytest.mark.parametrize("kind", ["example", "mix"])
def test_scores_are_exact_and_the_first_pass_misses_little(described, whole, kind, level):
    items = described if kind == "example" else [d.histogram for d in described]
    recalled = 0
    for query in items[COUNT:]:
        scores = np.array([ch.similarity(query, item) for item in items[:COUNT]])
        exact, fast = (search([whole], query, exact=exact) for exact in (True, False))
        assert exact.rows.tolist() == np.argsort(-scores, kind="stable")[:10].tolist()
        assert exact.scores.tolist() == scores[exact.rows].tolist()
        assert fast.scores.tolist() == sorted(scores[fast.rows], reverse=True)
        recalled += len(set(fast.rows) & set(exact.rows))
    assert recalled >= 198


def test_an_image_finds_what_its_descriptor_does(whole, photos):
    found, expected = (search([whole], query) for query in (photos[0], ch.describe(photos[0])))
    assert found.scores.tolist() == expected.scores.tolist()


def test_order_segments_and_threads_do_not_matter(whole, ask):
    expected = ask([whole], k=30, threads=1)
    parts = np.split(np.random.default_rng(1).permutation(COUNT), [0, 1, 700, 701, 3000])
    found = ask([rows_of(whole, part) for part in parts], k=30, threads=3)
    assert [parts[s][r] for s, r in zip(*found[:2], strict=True)] == expected.rows.tolist()
    assert found.scores.tolist() == expected.scores.tolist()


@pytest.mark.parametrize("share", [0, 0.01, 0.6])
def test_a_filter_equals_leaving_rows_out(whole, ask, share):
    allowed = np.random.default_rng(2).random(COUNT) < share
    found, expected = ask([whole], allowed=[allowed]), ask([rows_of(whole, allowed)])
    assert found.rows.tolist() == np.flatnonzero(allowed)[expected.rows].tolist()
    assert found.scores.tolist() == expected.scores.tolist()
    assert len(found.rows) == (10 if share else 0)


def test_k_and_min_score_cut_the_same_ranking(whole, ask):
    everything = ask([whole], k=10**12)
    assert sorted(everything.rows) == list(range(COUNT))
    assert np.all(np.diff(everything.scores) <= 0)
    assert 0 <= everything.scores[-1] < everything.scores[0] <= 1
    assert ask([whole], k=7, exact=True).rows.tolist() == everything.rows[:7].tolist()
    floor = ask([whole]).scores[3]
    assert ask([whole], min_score=floor).scores.tolist() == ask([whole]).scores[:4].tolist()
    assert len(ask([whole], min_score=1.5).rows) == len(ask([]).rows) == 0


@pytest.mark.parametrize("sampled", [True, False])
def test_a_misleading_sample_changes_nothing(described, whole, sampled):
    """A long scan guesses a floor from every 32nd block of 256 rows."""
    query = described[-1]
    ranked = search([whole], query, k=COUNT).rows
    rows = np.resize(ranked[2000:], 80_000)
    places = np.arange(200) + (0 if sampled else 256)
    rows[places] = ranked[:200]
    assert search([rows_of(whole, rows)], query).rows.tolist() == places[:10].tolist()


def test_each_segment_gives_its_first_ties(whole, ask):
    copies = rows_of(whole, np.zeros(3000, int))
    found = ask([copies, copies], k=3, threads=2)
    assert found.segments.tolist() == [0, 0, 0, 1, 1, 1]
    assert found.rows.tolist() == [0, 1, 2, 0, 1, 2]


def test_expansion_follows_a_chain_and_keeps_the_best_match_first(described, whole):
    def flat(lightness):
        return ch.describe(np.full((8, 8), lightness, np.uint8))

    # The query is the end of a chain of grays. Across a gap lie others, nearer than its far end.
    chain, others = [flat(v) for v in range(124, 180, 2)], [flat(v) for v in range(70, 94, 2)]
    segments = [pack(chain), pack(others)]
    plain, expanded = (search(segments, flat(122), k=20, expand=e) for e in (False, True))
    assert plain.segments.any()
    assert not expanded.segments.any()
    for query in described[COUNT:]:
        plain, expanded = (search([whole], query, k=1, expand=e) for e in (False, True))
        assert (plain.rows, plain.scores) == (expanded.rows, expanded.scores)


@pytest.mark.parametrize("fill", [0, 255, None])
def test_any_bytes_give_scores_from_0_to_1(ask, fill, level):
    low, high = (0, 256) if fill is None else (fill, fill + 1)
    noise = random_segment(2000, 3, low, high)
    items = [unpack(noise, row) for row in range(20)]
    for found in (ask([noise]), search([noise], items[0], expand=True)):
        assert len(found.rows) >= 10
        assert np.all((found.scores >= 0) & (found.scores <= 1))
    assert set(ch.kmeans(items, 2).labels) == {0, 1}


def test_mistakes_are_named(described, whole):
    query = described[0]
    for options in ({"k": 0}, {"min_score": np.nan}, {"exact": "yes"}, {"threads": 0}):
        with pytest.raises(ch.ArgumentError, match=next(iter(options))):
            search([whole], query, **options)
    with pytest.raises(ch.ArgumentError, match="expand"):
        search([whole], query.histogram, expand=True)
    with pytest.raises(ch.ArgumentError, match="allowed"):
        search([whole], query, allowed=[np.ones(3, bool)])
    look = whole["look"]
    for column in (look[:5], look[:, :8].copy(), look[::-1], look.astype(int)):
        with pytest.raises(ch.ArgumentError, match="column look"):
            search([whole | {"look": column}], query)
