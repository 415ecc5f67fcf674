import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import colorhist as ch
import naive_descriptor as naive
from colorhist.evaluation import mean_average_precision
from internals import COLUMNS, pack, unpack
from samples import solid


@pytest.fixture(scope="module")
def images(photos):
    return [ch.read_image(path) for path in photos]


@pytest.fixture(scope="module")
def described(images):
    return ch.descriptors(images)


def look(descriptor):
    return pack([descriptor])["look"][0].view(np.int8).astype(float)


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (37, 1), (2, 2), (31, 45), (100, 150)])
def test_the_look_matches_the_naive_version(images, shape, level):
    for whole in images[:4]:
        image = whole[20 : 20 + shape[0], 30 : 30 + shape[1]]
        expected = naive.look(naive.measure(image), naive.tables())
        assert abs(look(ch.describe(image)) - expected).max() < 1.5


def test_similarity_follows_the_formula_on_the_stored_values(described, level):
    expected = naive.similarities(np.array([look(item) for item in described]))
    assert 1 - ch.pairwise_distances(described) == pytest.approx(expected, abs=1e-12)


def test_the_shorter_forms_match_the_naive_version(described):
    fitted, stored = naive.tables(), pack(described)
    assert np.linalg.norm(fitted["kGistAxes"], 2) <= 256  # or they would give no bounds
    for name, column in naive.columns(np.array(list(map(look, described))), fitted).items():
        assert np.array_equal(stored[name], column)


@pytest.mark.parametrize(
    ("shape", "working"),
    [((256, 384), (128, 192)), ((333, 500), (128, 192)), ((96, 2304), (32, 768))],
)
def test_a_large_image_is_averaged_to_the_working_size(images, shape, working):
    large = np.asarray(Image.fromarray(images[0]).resize(shape[::-1]))
    a, b = ch.describe(large), ch.describe(naive.shrink(large, *working))
    assert abs(look(a) - look(b)).max() <= 5
    assert ch.similarity(a, b) > 0.98


def test_every_level_and_thread_count_gives_the_same_bytes(images, described, level):
    assert ch.descriptors(images, threads=1) == described
    large = np.tile(images[0], (5, 5, 1))
    assert ch.describe(large, threads=1) == ch.describe(large, threads=4)


def test_the_form_of_an_array_does_not_matter(images, described):
    image = images[0]
    opaque = np.dstack([image, np.full(image.shape[:2], 255, np.uint8)])
    for form in (image / 255, image.astype(np.uint16) * 257, np.asfortranarray(image), opaque):
        assert ch.describe(form) == described[0]
    assert ch.describe(image[..., ::-1], channel_order="bgr") == described[0]
    assert ch.describe(image[..., 0]) == ch.describe(image[..., [0, 0, 0]])


def test_copies_are_nearest_to_their_original(images, described):
    for number, image in enumerate(images):
        assert ch.similarity(ch.describe(image[:, ::-1]), described[number]) > 0.99
        assert ch.similarity(ch.describe(Image.fromarray(image).reduce(2)), described[number]) > 0.8


def test_texture_tells_apart_images_with_equal_histograms():
    rows, columns = np.indices((64, 64))
    across, wider, down = (
        ch.describe((pattern % 2 * 200).astype(np.uint8))
        for pattern in (rows // 4, (rows + 2) // 4, columns // 4)
    )
    assert ch.similarity(across.histogram, down.histogram) == 1
    assert ch.similarity(across, down) < 0.75 < 0.95 < ch.similarity(across, wider)


@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (1, 100_000), (100_000, 1), (701, 1103)])
def test_a_flat_image_keeps_its_color(shape):
    descriptor = ch.describe(solid((0, 159, 60), *shape))
    assert descriptor.histogram.hex == ["#009f3c"]
    assert descriptor.histogram.weights.tolist() == [1]
    assert ch.similarity(descriptor, ch.describe(solid((0, 159, 60)))) > 0.99
    assert ch.similarity(descriptor, ch.describe(solid((255, 255, 255)))) < 0.1


def test_the_histogram_is_close_to_the_full_one(images, described):
    for image, descriptor in zip(images, described, strict=True):
        assert ch.similarity(descriptor.histogram, ch.histogram(image)) > 0.9
        assert np.all(np.diff(descriptor.histogram.weights) <= 0)


def test_a_small_accent_survives_among_many_colors():
    image = np.random.default_rng(0).integers(0, (256, 256, 60), (100, 100, 3), np.uint8)
    image[:5, :10] = (0, 0, 255)
    histogram = ch.describe(image).histogram
    assert len(histogram) == 32
    assert histogram.shares[histogram.hex.index("#0000ff")] == pytest.approx(0.005, abs=1e-4)


def test_alpha_and_masks_are_weights(images):
    image = images[0][:100, :160]
    alpha = np.zeros(image.shape[:2], np.uint8)
    alpha[:, :80] = 255
    cut_out = ch.describe(np.dstack([image, alpha]))
    assert cut_out == ch.describe(image, mask=alpha > 0)
    assert cut_out == ch.describe(np.dstack([image * (alpha[..., None] > 0), alpha]))
    assert ch.similarity(cut_out, ch.describe(image[:, :80])) > 0.85
    assert ch.describe(solid((9, 99, 199, 1))) == ch.describe(solid((9, 99, 199)))
    halves = np.hstack([solid((255, 0, 0, 255)), solid((0, 0, 255, 85))])
    assert ch.describe(halves).histogram.shares == pytest.approx([0.75, 0.25], abs=1e-4)


def test_black_icons_are_told_apart_by_their_outlines():
    def icons(side):
        for shape, corners in (
            ("rectangle", (1, 1, 9, 9)),
            ("rectangle", (1, 4, 9, 6)),
            ("rectangle", (4, 1, 6, 9)),
            ("ellipse", (1, 1, 9, 9)),
            ("polygon", (5, 1, 9, 9, 1, 9)),
            ("polygon", (5, 9, 9, 1, 1, 1)),
        ):
            icon = Image.new("RGBA", (side, side))
            getattr(ImageDraw.Draw(icon), shape)([side * x / 10 for x in corners], "black")
            yield icon

    scores = 1 - ch.pairwise_distances(ch.descriptors(icons(90)), ch.descriptors(icons(300)))
    assert scores.diagonal().min() > 0.99
    assert scores[~np.eye(6, dtype=bool)].max() < 0.85


def test_the_subject_counts_more_than_the_backdrop():
    def scene(subject, backdrop):
        image = solid(backdrop, 60, 60).copy()
        image[15:45, 15:45] = subject
        return ch.describe(image)

    red, green, blue = (200, 30, 30), (30, 140, 40), (40, 60, 200)
    query = scene(red, green)
    assert ch.similarity(query, scene(red, blue)) > 1.25 * ch.similarity(query, scene(blue, green))


def test_a_mask_fits_a_large_jpeg(tmp_path):
    path = tmp_path / "large.jpg"
    Image.fromarray(np.hstack([solid((0, 0, 0), 1200, 800), solid((255,) * 3, 1200, 800)])).save(
        path
    )
    mask = np.zeros((1200, 1600), bool)
    mask[:, 900:] = True
    assert ch.describe(path, mask=mask).histogram.hex == ["#ffffff"]


def test_a_descriptor_is_a_value(described):
    first = described[0]
    assert pickle.loads(pickle.dumps(first)) == first == unpack(pack(described), 0) != described[1]
    assert len({first, unpack(pack([first]), 0)}) == 1
    assert ch.describe(first) is first
    assert repr(first).startswith("<Descriptor of ")
    assert sum(COLUMNS.values()) <= 2750
    with pytest.raises(AttributeError):
        first.histogram = None


@given(st.integers(0, 2**32), st.integers(1, 70), st.integers(1, 70))
def test_similarity_is_symmetric_and_bounded(seed, height, width):
    random = np.random.default_rng(seed)
    a, b = (ch.describe(random.integers(0, 256, (height, width, 3), np.uint8)) for _ in range(2))
    assert 0 <= ch.similarity(a, b) == ch.similarity(b, a) <= ch.similarity(a, a) == 1


def test_bulk_functions_agree_with_pairs(described):
    many = described * 4
    expected = [[ch.distance(a, b) for b in many] for a in many]
    assert ch.pairwise_distances(many).tolist() == expected
    assert ch.pairwise_distances(many[:35], iter(many), threads=2).tolist() == expected[:35]
    assert ch.pairwise_distances([], many).shape == (0, len(many))
    assert ch.classify(described[::-1], described, range(12), k=1) == list(range(12))[::-1]


def test_kmeans_groups_crops_of_the_same_photo(images):
    sources = [images[0], images[2], images[7]]
    crops = ch.descriptors(image[i:, 2 * i :] for image in sources for i in range(0, 24, 3))
    clusters = ch.kmeans(crops, 3, threads=1)
    groups = clusters.labels.reshape(3, -1)
    assert np.all(groups == groups[:, :1])
    assert ch.kmeans(crops, 3, threads=3).centroids == clusters.centroids
    for crop, label in zip(crops, clusters.labels, strict=True):
        assert ch.similarity(crop, clusters.centroids[label]) > 0.85
        assert ch.similarity(crop.histogram, clusters.centroids[label].histogram) > 0.75
    assert set(ch.kmeans(crops[:3], 3).centroids) == set(crops[:3])


def test_a_batch_goes_on_past_a_bad_image(images, described):
    failed = []
    found = ch.descriptors([solid((1, 2, 3, 0)), images[0]], on_error=lambda _, e: failed.append(e))
    assert found == [None, described[0]]
    assert "no visible pixels" in str(failed[0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: ch.similarity(d, d.histogram), r"\.histogram"),
        (lambda d: ch.similarity(d, d, radius=5), "radius"),
        (lambda d: ch.similarity(d, "a.jpg"), "b must be a Histogram or a Descriptor"),
        (lambda d: ch.distance(d, d, metric="l1"), "metric"),
        (lambda d: ch.pairwise_distances([d], [d.histogram]), "one kind"),
        (lambda d: ch.kmeans([d], 2), "k must"),
        (lambda d: ch.describe(d, mask=[[1.0]]), "mask"),
        (lambda d: ch.describe(solid((1, 2, 3)), mask=np.ones((2, 2))), "mask"),
        (lambda d: ch.describe(np.full((4, 4), np.nan)), "image"),
        (lambda d: ch.descriptors([], channel_order="gbr"), "channel_order"),
        (lambda d: ch.Descriptor(), "describe"),
    ],
)
def test_mistakes_are_named(described, call, message):
    with pytest.raises(ch.ArgumentError, match=message):
        call(described[0])


@pytest.mark.parametrize(
    ("folder", "target"), [("wang", 0.645), ("objects", 0.63), ("vistex", 0.955)]
)
def test_retrieval_quality(data, folder, target):
    paths = sorted((data / folder).glob("*/*"))
    scores = 1 - ch.pairwise_distances(ch.descriptors(paths))
    assert mean_average_precision(scores, [path.parent.name for path in paths]) > target
