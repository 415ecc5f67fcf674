"""Adding, removing and searching, in memory and on disk alike."""

import os
import pickle
import random
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest

import colorhist as ch
from index_support import add, contents, described, entries, picture, segments

MIX = ch.Histogram.from_colors({"navy": 0.7, "gold": 0.3})
QUESTIONS = {
    "example": lambda index, **options: index.search(picture(1000), **options),
    "exact": lambda index, **options: index.search(picture(1000), exact=True, **options),
    "expand": lambda index, **options: index.search(picture(1000), expand=True, **options),
    "mix": lambda index, **options: index.search(MIX, **options),
    "containing": lambda index, **options: index.search_containing("green", **options),
    "region": lambda index, **options: index.search_region(picture(1000), **options),
}


@pytest.fixture(params=["memory", "stored"])
def index(request, tmp_path):
    with ch.Index(None if request.param == "memory" else tmp_path / "index") as index:
        yield index


@pytest.fixture(params=QUESTIONS)
def ask(request):
    return QUESTIONS[request.param]


def fresh(items):
    index = ch.Index()
    index.add(items, list(items.values()))
    return index


def assert_same_hits(actual, expected):
    assert [(hit.id, hit.box) for hit in actual] == [(hit.id, hit.box) for hit in expected]
    assert [hit.score for hit in actual] == pytest.approx([hit.score for hit in expected], abs=1e-6)


def test_finds_the_other_crop_of_a_photo(index, photos):
    index.add([path.stem for path in photos], photos)
    assert [hit.id for hit in index.search(index["chelsea"], k=2)] == ["chelsea", "chelsea_face"]


def test_a_region_hit_has_its_box(index):
    add(index, range(20))
    host = picture(500).repeat(4, axis=0).repeat(4, axis=1)
    host[48:, :64] = picture(501).repeat(2, axis=0).repeat(2, axis=1)
    index.add(["host"], [host])
    [hit] = index.search_region(picture(501), k=1)
    assert (hit.id, hit.box) == ("host", pytest.approx((0, 0.5, 0.5, 1), abs=0.1))


def test_scores_are_similarities(index):
    add(index, range(30))
    for query, stored in ((described(99), described), (MIX, lambda n: described(n).histogram)):
        expected = {f"id{n:04}": ch.similarity(query, stored(n)) for n in range(30)}
        hits = index.search(query, k=100)
        assert dict(hits) == pytest.approx(expected, abs=1e-5)
        assert hits == sorted(hits, key=lambda hit: (-hit.score, hit.id))


def test_an_empty_index_finds_nothing(index, ask):
    assert (len(index), list(index), ask(index)) == (0, [], [])
    with pytest.raises(ch.ArgumentError, match="k must"):
        ask(index, k=-1)


def test_min_score_cuts_the_ranking(index, ask):
    add(index, range(40))
    hits = ask(index, k=8)
    floor = hits[3].score
    assert ask(index, k=40, min_score=floor) == [h for h in ask(index, k=40) if h.score >= floor]


def test_random_changes_match_a_dict(index):
    rng, model = random.Random(0), {}
    for step in range(40 if index.path else 200):
        ids = [f"{rng.choice('abé')}/{n}" for n in rng.sample(range(150), rng.choice([1, 3, 60]))]
        if rng.random() < 0.6:
            new = {id: described(rng.randrange(40)) for id in ids}
            index.add(new, new.values())
            model |= new
        else:
            assert index.remove(ids) == sum(model.pop(id, None) is not None for id in ids)
        assert (len(index), list(index)) == (len(model), sorted(model))
        if step % 20 == 19:
            assert contents(index) == model
            for name, ask in QUESTIONS.items():
                if name != "expand":  # its neighbors are ambiguous among exact copies
                    assert_same_hits(ask(index, k=25), ask(fresh(model), k=25))


def test_among_filters_before_ranking(index, ask):
    add(index, range(60))
    add(index, range(60, 120))
    index.remove(["id0003"])
    wanted = entries(range(0, 120, 3))
    among = [*wanted, "unknown", "id0000"]
    del wanted["id0003"]
    expected = ask(fresh(wanted))
    assert expected
    for kind in (list, tuple, set, frozenset, iter, np.array, dict.fromkeys):
        assert_same_hits(ask(index, among=kind(among)), expected)


def test_among_takes_a_function_or_nothing(index, ask):
    add(index, range(50))
    index.remove(["id0007"])
    expected = ask(fresh(entries([17, 27, 37, 47])))
    assert_same_hits(ask(index, among=lambda id: id.endswith("7")), expected)
    assert ask(index, among=[]) == []


def test_a_repeated_among_follows_changes(index):
    add(index, range(100))
    among = list(entries(range(90)))

    def found():
        return {hit.id for hit in index.search(MIX, k=200, among=among)}

    assert found() == found() == set(among)
    among[0] = "id0099"
    assert found() == set(among)
    index.remove(["id0099"])
    assert found() == set(among[1:])


def test_ties_break_by_id_across_segments(index, ask):
    ids = [f"copy{n}" for n in range(3000)]
    random.Random(1).shuffle(ids)
    for start in range(0, 3000, 1000):
        index.add(ids[start : start + 1000], [described(1000)] * 1000)
    ids.sort()
    index.remove(ids[:3])
    assert [hit.id for hit in ask(index)] == ids[3:13]
    assert [hit.id for hit in ask(index, among=ids[1::2])] == ids[3:23:2]


def test_any_string_or_integer_is_an_id(index):
    text = ["", "\0", "a", "a\0", "a\0b", "'; DROP TABLE files; --", '"', "%", "_", "1", "a/../b"]
    text += ["é", "e\u0301", "\udce9", "\udcc3\udca9", "\ud800", "\uffff", "😀", "x" * 10_000]
    numbers = [-(2**63), -1, 0, 1, 2, 10, 2**63 - 1]
    ids = [*numbers, *text]
    index.add(ids, [described(n) for n in range(len(ids))])
    assert contents(index) == {id: described(n) for n, id in enumerate(ids)}
    index.add(ids, [described(0)] * len(ids))
    assert [hit.id for hit in index.search(MIX, k=99)] == list(index) == sorted(text) + numbers
    assert np.int64(10) in index
    assert Path("a") in index
    assert index.remove(ids) == len(ids)


@pytest.mark.parametrize("one_by_one", [0, 32])
def test_ids_with_one_hash_stay_apart(index, monkeypatch, one_by_one):
    monkeypatch.setattr("colorhist.index.storage.snapshot._FOUND_ONE_BY_ONE", one_by_one)
    assert zlib.crc32(b"plumless") == zlib.crc32(b"buckeroo")
    index.add(["plumless"], [described(1)])
    assert "buckeroo" not in index
    index.add(["plumless", "buckeroo"], [described(2), described(3)])
    assert contents(index) == {"plumless": described(2), "buckeroo": described(3)}


@pytest.mark.parametrize(
    ("ids", "images", "message"),
    [
        (["a", "b", "a"], [picture(1)] * 3, "'a' is there 2 times"),
        (["a", "b"], [picture(1)], "2 items, but images has 1"),
        (["a", "b"], lambda: iter([picture(1)]), "2 items, but images has 1"),
        (["a"], lambda: iter([picture(1)] * 2), "1 items, but images has more"),
        ("ab", [picture(1)] * 2, "ids must be a list"),
        ([1.5], [picture(1)], "each of ids"),
        ([True], [picture(1)], "each of ids"),
        ([2**63], [picture(1)], "each of ids"),
        (["a"], picture(1), "one image"),
        (["id0000", "b", "c"], [picture(1), picture(2), b"junk"], r"images\[2\]"),
    ],
)
def test_a_failed_add_changes_nothing(index, ids, images, message, monkeypatch):
    monkeypatch.setattr("colorhist.index.editing._STAGED_AT_ONCE", 1)
    add(index, [0])
    with pytest.raises(ch.Error, match=message):
        index.add(ids, images() if callable(images) else images)
    assert contents(index) == entries([0])
    assert index.path is None or len(segments(index.path)) == 1


def test_on_error_skips_a_bad_image(index):
    add(index, [0])
    bad = []
    images = [b"junk", picture(1)[..., ::-1]]
    index.add(entries([0, 1]), images, channel_order="bgr", on_error=lambda i, _: bad.append(i))
    assert (bad, contents(index)) == ([b"junk"], entries([0, 1]))


def test_mistakes_get_clear_errors(index):
    with pytest.raises(KeyError, match="nobody") as caught:
        index["nobody"]
    assert isinstance(caught.value, ch.Error)
    for call in (
        lambda: index.remove("id"),
        lambda: index.search(MIX, among="id"),
        lambda: index.search(MIX, folder=3),
        lambda: index.update(""),
        lambda: index.update("a\0b"),
        lambda: index.update(".", progress=True),
        lambda: ch.Index(timeout=float("nan")),
        lambda: ch.Index(read_only=True),
    ):
        with pytest.raises(ch.ArgumentError):
            call()
    index.close()
    with pytest.raises(ch.ArgumentError, match="closed"):
        index.search(MIX)


def test_small_adds_are_compacted_at_a_bounded_cost(tmp_path, monkeypatch):
    monkeypatch.setattr("colorhist.index.storage.compaction._TIERS", (4, 16))
    written = {}
    with ch.Index(tmp_path) as index:
        for n in range(50):
            index.add([n], [described(n % 9)])
            written |= {path: path.stat().st_size for path in segments(tmp_path)}
            assert len(segments(tmp_path)) <= 2 * 3 + n // 16
        assert contents(index) == {n: described(n % 9) for n in range(50)}
        size = sum(path.stat().st_size for path in segments(tmp_path))
        assert sum(written.values()) < 4 * size
        index.remove([n for n in range(50) if n % 4])
        assert sum(path.stat().st_size for path in segments(tmp_path)) < size / 3
        index.remove(index)
        assert segments(tmp_path) == []


def test_a_stored_index_reopens_and_pickles(tmp_path):
    path = tmp_path / "new" / ("100% #1 é" if os.name == "nt" else "100% #1? é")
    with ch.Index(path) as index:
        add(index, range(20))
        index.remove(["id0019"])
    with ch.Index(path, read_only=True) as index, pickle.loads(pickle.dumps(index)) as copy:
        assert contents(index) == contents(copy) == entries(range(19))
        with pytest.raises(ch.StorageError, match="read_only"):
            copy.remove(["id0000"])


def test_a_hit_unpacks_and_keeps_its_box():
    hit = pickle.loads(pickle.dumps(ch.Hit("a", 0.5, (0.0, 0.25, 1.0, 1.0))))
    assert (*hit, hit.box) == ("a", 0.5, (0.0, 0.25, 1.0, 1.0))
    assert repr(ch.Hit("a", 0.5)) == "Hit(id='a', score=0.5)"


def test_the_index_is_imported_only_when_used():
    code = "import sys, colorhist as ch; print('sqlite3' in sys.modules, ch.Index())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False Index()\n"


@pytest.mark.parametrize("threads", [1, 3])
def test_on_error_hears_which_id_failed(threads):
    told, index = [], ch.Index()
    images = iter([b"junk", described(0), b"junk", b"junk", described(1)])
    index.add(list("abcde"), images, threads=threads, on_error=lambda *got: told.append(got))
    assert [(image, error.id) for image, error in told] == [(b"junk", id) for id in "acd"]
    assert list(index) == ["b", "e"]
