import itertools
import os
import shutil
import signal
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

import colorhist as ch
from cli_support import AWKWARD_NAMES
from colorhist.evaluation import lookalikes, run_experiments
from internals import EDITS, file_size, pack

pytest_plugins = ["cli_support"]

GALLERY = Path(__file__).parents[1] / "examples" / "gallery"
EDITED = ("books", "cat", "pencils")


def photo(name, side=256):
    image = Image.open(GALLERY / f"{name}.jpg").convert("RGB")
    image.thumbnail((side, side))
    return image


def index_of(images):
    index = ch.Index()
    index.add(list(images), list(images.values()))
    return index


def paired(found):
    return {frozenset(pair[:2]): pair for pair in found.pairs}


def noisy(image, count):
    """Copies that all differ a little."""
    random, pixels = np.random.default_rng(0), np.asarray(image, np.int16)
    for _ in range(count):
        yield (pixels + random.integers(-3, 4, pixels.shape)).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="module")
def described():
    """Three photos with all their edits, among others."""
    images = {name: photo(name) for name in ("books", "cat", "pencils", "owl", "sushi", "ducks")}
    for name in EDITED:
        for seed, (edit, apply) in enumerate(EDITS.items()):
            images[f"{name}: {edit}"] = apply(images[name], np.random.default_rng(seed))
    return {name: ch.describe(image) for name, image in images.items()}


def test_every_edit_is_grouped_with_its_original(described):
    found = index_of(described).duplicates()
    assert sorted(map(sorted, found.groups)) == [
        sorted(id for id in described if id.startswith(name)) for name in EDITED
    ]
    for group in found.groups:
        areas = [np.prod(described[id].size) for id in group]
        assert areas == sorted(areas, reverse=True)
    assert all(a < b and a.split(":")[0] == b.split(":")[0] for a, b, _, _ in found.pairs)
    scores = [pair.score for pair in found.pairs]
    assert scores == sorted(scores, reverse=True)
    assert 0.5 <= scores[-1] <= scores[0] <= 1
    assert len(paired(found)) == len(found.pairs)


def test_recolored_tells_colorways_from_copies(described):
    pairs = paired(index_of(described).duplicates())
    for edit in EDITS.keys() - {"brightness"}:
        pair = pairs[frozenset(("pencils", f"pencils: {edit}"))]
        assert pair.recolored is (edit in ("tint", "gray")), edit


def test_results_depend_on_no_level_thread_count_or_order(described, level):
    ids = sorted(described, key=lambda id: id[::-1])
    with ch.Index() as index:
        for some in ids[:40], ids[40:50], ids[50:]:
            index.add(some, [described[id] for id in some])
        found = index.duplicates(threads=3)
    ch.set_simd_level("baseline")
    assert found == index_of(described).duplicates(threads=1)


def test_stored_bytes_are_the_same_at_every_level(level):
    screenshot = EDITS["screenshot"](photo("cat"), np.random.default_rng(0))
    images = [screenshot, lookalikes.icon(np.random.default_rng(0)), photo("owl", 20)]
    stored = pack(ch.descriptors(images))["miniature"]
    ch.set_simd_level("baseline")
    assert np.array_equal(stored, pack(ch.descriptors(images))["miniature"])


def test_lookalikes_are_no_copies_but_their_resized_copies_are():
    images = {}
    for kind, draw in lookalikes.KINDS.items():
        images |= {f"{kind} {i}": p for i, p in enumerate(lookalikes.lookalikes(draw, 60))}
        images[f"{kind} 0 small"] = Image.fromarray(images[f"{kind} 0"]).reduce(2)
    expected = {frozenset((f"{kind} 0", f"{kind} 0 small")) for kind in lookalikes.KINDS}
    assert paired(index_of(images).duplicates()).keys() == expected


def test_blank_images_and_flags_join_only_their_own():
    def flag(*colors):
        return np.array([colors] * 2, np.uint8).repeat(40, 0).repeat(40, 1)

    blue, green, white, red = (0, 38, 84), (0, 100, 40), (255, 255, 255), (237, 41, 57)
    images = {
        "white": flag(white),
        "white again": flag(white),
        "red": flag(red),
        "dot": np.zeros((1, 1, 3), np.uint8),
        "france": flag(blue, white, red),
        "france small": flag(blue, white, red)[::2, ::2],
        "italy": flag(green, white, red),
        "cat": photo("cat"),
    }
    index = index_of(images)
    assert index.duplicates().groups == [["france", "france small"], ["white", "white again"]]
    assert len(index.search_copies(images["france"])) == 2
    assert index.search_copies(flag(red)) == [("red", 1)]


@pytest.mark.parametrize("color", ["black", "white"])
def test_the_outline_of_alpha_counts(color):
    def icon(seed, side):
        alpha = lookalikes.icon(np.random.default_rng(seed))[..., 3]
        image = Image.new("RGB", (side, side), color)
        image.putalpha(Image.fromarray(alpha).resize((side, side)))
        return image

    index = index_of({"a": icon(1, 96), "large a": icon(1, 200), "b": icon(2, 96)})
    assert index.duplicates().groups == [["large a", "a"]]


def test_a_chain_of_links_does_not_make_one_group():
    scene = np.hstack([ImageOps.fit(photo(name), (160, 120)) for name in ("books", "sushi", "cat")])
    crops = {x: scene[:, x : x + 160] for x in range(0, 321, 10)}
    found = index_of(crops).duplicates()
    assert all(frozenset((x, x + 10)) in paired(found) for x in range(0, 320, 10))
    assert all(max(group) - min(group) < 160 for group in found.groups)


def test_a_heap_of_copies_is_one_group_with_few_pairs():
    small = photo("cat", 64)
    images = [*noisy(small, 150), *noisy(small.crop((6, 4, 60, 40)), 150)]
    index = index_of(dict(enumerate([*images, *[ch.describe(small)] * 2000, photo("owl")])))
    found = index.duplicates()
    assert list(map(sorted, found.groups)) == [list(range(2300))]
    assert {id for pair in found.pairs for id in pair[:2]} == set(range(2300))
    assert len(found.pairs) < 2000 + 300 * 26
    across = index.duplicates(index_of({"query": small}))
    assert {pair.a for pair in across.pairs} == set(range(2300))


def test_exact_copies_pair_with_the_lowest_id_in_any_segment():
    same = ch.describe(photo("cat", 64))
    index = index_of(dict.fromkeys(range(10, 200), same))
    index.add([3, 4], [same, same])
    assert index.duplicates().pairs == [(3, id, 1, False) for id in (4, *range(10, 200))]
    few = index.duplicates(among=[4, 20, 30]).pairs
    assert [pair[:2] for pair in few] == list(itertools.combinations([4, 20, 30], 2))
    assert few[-1] == few[1:][1] == (20, 30, 1, False)
    with pytest.raises(IndexError):
        few[3]


def test_pairs_across_two_indexes(described):
    train = index_of({id: d for id, d in described.items() if id != "cat: crop 50%"})
    test = index_of({1: described["cat: crop 50%"], 2: described["owl"], 3: photo("dog")})
    found = test.duplicates(train)
    assert found.pairs[0] == (2, "owl", 1, False)
    assert {(a, b.split(":")[0]) for a, b, _, _ in found.pairs} == {(1, "cat"), (2, "owl")}
    assert {(b, a) for a, b, _, _ in train.duplicates(test).pairs} == {p[:2] for p in found.pairs}
    assert len(found.groups) == 2
    assert test.duplicates(ch.Index()).pairs == ch.Index().duplicates().groups == []


def test_search_copies_finds_crops_either_way_past_its_first_pass(described):
    random = np.random.default_rng(0)
    others = {str(i): random.integers(256, size=(12, 12, 3), dtype=np.uint8) for i in range(500)}
    index = index_of(described | others)
    hits = index.search_copies(photo("cat"), k=20)
    assert hits[0] == ("cat", 1)
    assert hits == index.search_copies(photo("cat"), exact=True)
    assert {id for id, _ in hits} == {id for id in described if id.startswith("cat")}
    assert "cat" in dict(index.search_copies(described["cat: crop 50%"], k=20))
    assert index.search_copies(photo("cat"), k=5, offset=5) == hits[5:10]
    assert index.search_copies(photo("dog")) == []


@pytest.mark.parametrize("min_score", [0, -1, 1.5, float("nan"), "high"])
def test_bad_arguments_are_refused(min_score):
    with pytest.raises(ch.ArgumentError, match="min_score"):
        ch.Index().duplicates(min_score=min_score)
    with pytest.raises(ch.ArgumentTypeError, match="other"):
        ch.Index().duplicates("folder")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer signal")
def test_ctrl_c_stops_it():
    data, random = ch.describe(photo("cat", 8)).to_bytes(), np.random.default_rng(0)
    rows = (ch.Descriptor.from_bytes(data[:5] + random.bytes(len(data) - 5)) for _ in range(4000))
    index = index_of(dict(enumerate(rows)))
    start = time.process_time()
    index.duplicates(threads=1)
    whole = time.process_time() - start
    before = signal.signal(signal.SIGPROF, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_PROF, whole / 10)
        with pytest.raises(KeyboardInterrupt):
            index.duplicates(threads=1)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)
    assert time.process_time() - start < 1.7 * whole


def test_the_experiment(tmp_path):
    for name in ("books", "cat", "pencils", "owl"):
        photo(name).save(tmp_path / f"{name}.png")
    shutil.copy(tmp_path / "owl.png", tmp_path / "owl again.png")
    (report,) = run_experiments("duplicates", tmp_path, queries=2)
    summary, by_edit, by_kind, top = (table.rows for table in report.tables)
    assert summary[2]["min_score"] == 0.5
    assert summary[2]["one edit"] > 0.85
    assert [row["edit"] for row in by_edit] == list(EDITS)
    assert len(EDITS) == 16
    assert [row["false pairs"] for row in by_kind] == [1, 0, 0, 0, 0]
    assert "owl" in top[0]["a"]
    assert "owl" in top[0]["b"]


def test_recall_on_real_photos(data):
    (report,) = run_experiments("duplicates", data / "bsds", photos=40, queries=15)
    default = report.tables[0].rows[2]
    assert default["one edit"] >= 0.97
    assert default["two edits"] >= 0.91
    assert default["false pairs"] == 0


def test_the_command_lists_groups_and_changes_no_file(cli, album):
    Image.open("album/rocket.jpg").convert("L").save("album/rocket_gray.png")
    before = {path: path.read_bytes() for path in Path(album).iterdir()}
    rows = cli("duplicates", album, "--html", "copies.html").rows
    coffee = os.path.join(album, "coffee.jpg")
    assert rows[0] == ["1", "600x400", str(os.path.getsize(coffee)), "same", coffee]
    assert [row[4] for row in rows if row[3] == "recolored"] == [str(Path("album/rocket_gray.png"))]
    sheet = Path("copies.html").read_text(encoding="utf-8")
    assert sheet.count("<img") == len(rows)
    assert "600 × 400 · 64 kB" in sheet
    found = cli("duplicates", album, "--json").json
    assert [name for group in found["groups"] for name in group] == [row[4] for row in rows]
    assert found["pairs"][0].keys() == {"a", "b", "score", "recolored"}
    assert found["images"][coffee] == {"width": 600, "height": 400, "bytes": int(rows[0][2])}
    assert before == {path: path.read_bytes() for path in Path(album).iterdir()}
    assert "No copies" in cli("duplicates", album, "--min-score", 1).err


def test_the_command_compares_two_folders_even_one_inside_the_other(cli, album):
    inner = Path(album, "new")
    inner.mkdir()
    copy, original = str(inner / "x.jpg"), os.path.join(album, "retina.jpg")
    shutil.copy(original, copy)
    assert cli("duplicates", album, inner).rows == [["1.0000", "same", original, copy]]
    assert cli("duplicates", inner, album).rows == [["1.0000", "same", copy, original]]
    assert cli("duplicates", inner).rows == []
    assert "the same" in cli("duplicates", album, album + os.sep, status=2).err
    assert "no such folder" in cli("duplicates", album, "missing", status=1).err


def test_names_stay_text(cli):
    Path("odd").mkdir()
    for name in AWKWARD_NAMES:
        photo("cat", 64).save(Path("odd", name + ".png"))
    result = cli("duplicates", "odd", "--html", "odd.html")
    assert [len(row) for row in result.rows] == [5] * len(AWKWARD_NAMES)
    assert "\x1b" not in result.out
    assert '<b>&"' not in Path("odd.html").read_text(encoding="utf-8")


def test_file_sizes():
    sizes = [0, 999, 1000, 9960, 999_600, 3_400_000]
    assert list(map(file_size, sizes)) == ["0 B", "999 B", "1.0 kB", "10 kB", "1.0 MB", "3.4 MB"]
