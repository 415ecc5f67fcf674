"""What every question to an index shares: conditions, pages, and facts about the images."""

import numpy as np
import pytest

import colorhist as ch
from index_support import described, fill
from internals import search, searchable
from monochrome_samples import MONOCHROME, MUTED, gray
from samples import solid, stripes

COUNT = 1500  # enough for the searches that have a shortlist to use it
RED, BLUE, WHITE = (200, 20, 30), (30, 60, 200), (255, 255, 255)


@pytest.fixture(scope="module")
def index():
    """In several segments, with removed rows, gray images and ties."""
    with ch.Index() as index:
        index.add(range(0, COUNT, 2), map(described, range(0, COUNT, 2)))
        index.add(range(1, COUNT, 2), map(described, range(1, COUNT, 2)))
        index.add([f"copy{n:02}" for n in range(30)], [described(7)] * 30)
        index.add([f"gray{n}" for n in range(9)], [solid((25 * n,) * 3) for n in range(9)])
        index.remove(range(0, 100, 3))
        yield index


SEARCHES = {
    "example": lambda index, **more: index.search(described(7), **more),
    "marked": lambda index, **more: index.search(described(7), unlike=iter([described(8)]), **more),
    "histogram": lambda index, **more: index.search(described(7).histogram, **more),
    "colors": lambda index, **more: index.search_colors(["green", "#c0a"], **more),
    "containing": lambda index, **more: index.search_containing("green", **more),
    "region": lambda index, **more: index.search_region(described(7), **more),
}


@pytest.fixture(params=SEARCHES)
def ask(request, index):
    return lambda **more: SEARCHES[request.param](index, **more)


def test_conditions_equal_naming_the_images_that_the_table_shows_to_meet_them(index, ask):
    table = index.table()
    meets = (table["blue"] >= 0.2) & (table["pink"] <= 0.1) & ~table["monochrome"]
    assert 20 < meets.sum() < COUNT / 2
    conditions = {"containing": {"blue": 0.2}, "exclude": {"pink": 0.1}, "monochrome": False}
    assert ask(k=20, **conditions) == ask(k=20, among=table["id"][meets])
    assert len(ask(k=20, **conditions)) == 20
    assert index.count(**conditions) == meets.sum()
    odd = [id for id in table["id"][meets] if isinstance(id, int) and id % 2]
    assert ask(among=range(1, COUNT, 2), **conditions) == ask(among=odd)
    assert ask(among=lambda id: id in range(1, COUNT, 2), **conditions) == ask(among=odd)


@pytest.mark.parametrize("size", [1, 7, 25])
def test_pages_neither_repeat_nor_skip(ask, size):
    pages = [hit for page in range(4) for hit in ask(k=size, offset=page * size)]
    assert pages == ask(k=4 * size)
    assert ask(offset=10**6) == []


def test_a_hit_that_an_earlier_page_missed_comes_on_the_next(index, monkeypatch):
    best = index.search(described(8), k=6)
    patch_search(monkeypatch, missing_first_below=4)
    pages = [index.search(described(8), k=3, offset=offset) for offset in (0, 3)]
    assert pages == [best[1:4], [best[0], *best[4:]]]


def patch_search(monkeypatch, missing_first_below):
    def lossy(*arguments, k, **options):
        skipped = int(k < missing_first_below)
        found = search(*arguments, k=k + skipped, **options)
        return type(found)(*(column[skipped:] for column in found[:3]))

    monkeypatch.setattr(searchable, "search", lossy)


@pytest.mark.parametrize("options", [{"offset": -1}, {"monochrome": "no"}, {"containing": "reed"}])
def test_bad_options_are_named(ask, options):
    with pytest.raises(ch.ArgumentError, match=f"{next(iter(options))}|reed"):
        ask(**options)


def test_a_facet_is_what_asking_for_its_word_gives(index):
    table = index.table(exclude="white")
    facets = index.facets(exclude="white")
    assert len(facets) == 11
    assert facets == {word: (table[word] >= 0.01).sum() for word in facets}
    assert index.facets(share=0.3)["red"] == index.count(containing={"red": 0.3}) > 0
    assert set(ch.Index().facets().values()) == {0}


def test_the_table_has_each_images_facts():
    shirt = solid(WHITE, 90, 120)
    shirt[20:70, 30:90] = BLUE
    index = ch.Index()
    index.add([5, "shirt", "flag"], [solid((119,) * 3), shirt, stripes([RED, RED, RED, BLUE])])
    table = {name: column.tolist() for name, column in index.table().items()}
    assert table["id"] == list(index) == ["flag", "shirt", 5]
    assert (table["width"], table["height"]) == ([40, 120, 30], [20, 90, 20])
    assert table["blue"] == pytest.approx([0.25, 3000 / 10800, 0], abs=1e-3)
    assert (table["subject"], table["subject_second"][1:]) == (["red", "blue", "gray"], ["", ""])
    assert table["monochrome"] == [False, False, True]
    lab = ch.to_lab(shirt)
    assert table["lightness"][1] == pytest.approx(lab[..., 0].mean(), abs=0.5)
    assert table["colorfulness"][1] == pytest.approx(np.hypot(*lab.T[1:]).mean(), abs=0.7)
    assert {len(column) for column in ch.Index().table().values()} == {0}


def test_folders_are_counted(tmp_path):
    fill(tmp_path, [0, 1])
    fill(tmp_path / "0000 between", [2])
    index = ch.Index()
    index.update(tmp_path)
    index.add(["a/b", 47], [described(3)] * 2)
    assert index.folders() == {str(tmp_path): 2, str(tmp_path / "0000 between"): 1}
    assert index.folders(among=[tmp_path / "0001.bmp"]) == {str(tmp_path): 1}


def is_monochrome(images):
    index = ch.Index()
    index.add(range(len(images)), images)
    return index.table()["monochrome"].tolist()


@pytest.mark.parametrize("kind", [*MONOCHROME, *MUTED])
def test_monochrome_is_about_the_kind_of_picture_not_the_amount_of_color(photos, kind, level):
    random = np.random.default_rng(0)
    scenes = [ch.read_image(p)[::2, ::2] for p in photos if p.stem in ("astronaut", "rocket")]
    changed = [(MONOCHROME | MUTED)[kind](scene, random) for scene in scenes]
    assert is_monochrome(changed) == [kind in MONOCHROME] * 2


def test_one_vivid_color_or_spot_is_not_monochrome(photos):
    street = gray(ch.read_image(photos[0])).astype(np.uint8)
    door = street.copy()
    door[: len(door) // 10, : len(door) // 10] = RED
    hidden = np.dstack([door, np.where((door == RED).all(2), 0, 255).astype(np.uint8)])
    pictures = [street, hidden, door, solid(RED), stripes([BLUE] + [WHITE] * 19)]
    assert is_monochrome(pictures) == [True, True, False, False, False]


def test_the_order_by_color_is_smooth_and_has_everything_once():
    colors = np.random.default_rng(0).integers(0, 256, (600, 3), np.uint8)
    index = ch.Index()
    index.add(range(600), [solid(color, 4, 4) for color in colors], threads=1)
    order = index.sorted_by_color()
    assert sorted(order) == list(range(600))
    assert index.sorted_by_color(k=50, offset=100) == order[100:150]
    lab = ch.to_lab(colors)
    shuffled, smooth = (ch.delta_e(x[1:], x[:-1]).mean() for x in (lab, lab[order]))
    assert smooth < shuffled / 4


@pytest.mark.parametrize("one", [solid(RED), "photo.jpg", b"bytes"], ids=type)
@pytest.mark.parametrize("offset", [0, 1])
def test_one_marked_image_does_not_pass_for_many(index, one, offset):
    with pytest.raises(ch.ArgumentTypeError, match=r"^unlike must be a list.* not one"):
        index.search(described(7), unlike=one, offset=offset)


def test_marks_may_be_none_or_share_a_buffer(index):
    assert index.search(described(7), like=None, unlike=None) == index.search(described(7))

    def frames():
        frame = solid(RED)
        yield frame
        frame[:] = BLUE
        yield frame

    for offset in 0, 1:
        expected = index.search(described(7), like=[solid(RED), solid(BLUE)], offset=offset)
        assert index.search(described(7), like=frames(), offset=offset) == expected


def test_a_palette_is_a_query_by_colors(index):
    palette = ch.Histogram.from_colors({"#c8141e": 3, "#1e3cc8": 1, "#ffffff": 0})
    hits = index.search_colors(palette)
    assert hits == index.search_colors({"#c8141e": 3, "#1e3cc8": 1})
    assert list(hits[0].shares) == ["#c8141e", "#1e3cc8"]


def test_mistakes_are_named_as_they_were_typed(index, ask):
    with pytest.raises(ch.ArgumentTypeError, match=r"'excluding' is no option.* exclude,"):
        ask(excluding="red")
    with pytest.raises(ch.ArgumentError, match=r"^share must be from 0 to 1"):
        index.facets(share=5)
    with pytest.raises(ch.ArgumentError, match="several colors as a list"):
        ask(containing="red,green")
