from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import colorhist as ch


@pytest.fixture(scope="module")
def histograms(photos):
    images = [ch.read_image(path) for path in photos]
    halves = [
        part for image in images for axis in (0, 1) for part in np.array_split(image, 2, axis)
    ]
    return ch.histograms(halves)


def mean_error(histograms, dim):
    vectors = ch.embed(histograms, dim=dim)
    assert (vectors.shape, vectors.dtype) == ((len(histograms), dim), np.float32)
    errors = abs(vectors @ vectors.T - (1 - ch.pairwise_distances(histograms)))
    return errors[np.triu_indices(len(histograms), 1)].mean()


def test_more_dimensions_come_closer_to_similarity(histograms):
    errors = [mean_error(histograms, dim) for dim in (8, 50, 256, 512, 1024)]
    assert errors.pop() == pytest.approx(errors[-1], abs=1e-6)
    assert errors == sorted(errors, reverse=True)
    assert errors[2] < 0.02


@pytest.mark.parametrize("folder", ["wang", "bsds", "vistex"])
def test_error_on_photos(data, folder):
    paths = sorted(path for path in (data / folder).rglob("*") if path.is_file())
    assert mean_error(ch.histograms(paths[::3]), 256) < 0.01


def test_a_vector_depends_on_its_histogram_alone(histograms):
    vectors = ch.embed(histograms, threads=3)
    assert np.array_equal(ch.embed(histograms[5:6]), vectors[5:6])
    scaled = ch.Histogram(histograms[0].lab, histograms[0].weights * 1e-9)
    assert ch.embed([scaled])[0] == pytest.approx(vectors[0], abs=1e-6)
    assert ch.embed([]).shape == (0, 256)


# Users keep these vectors for years. If this fails, fix the code, not the numbers.
@pytest.mark.parametrize(
    ("dim", "expected"),
    [
        (64, [0.282507, -0.353025, 0.224344, 0.601812]),
        (256, [1.874822, -0.174948, 0.090575, 0.858217]),
    ],
)
def test_vectors_never_change(dim, expected, level):
    histogram = ch.Histogram([[50, 0, 5], [30, 20, -40], [80, -30, 50], [55, 65, 45]], [4, 3, 2, 1])
    ch.embed([], dim=8)  # so that the last level's projection is not used again
    vector = ch.embed([histogram], dim=dim)[0]
    assert np.cos(np.outer([0, 1, 2, 3], range(dim))) @ vector == pytest.approx(expected, abs=1e-5)


def test_faiss_finds_the_nearest_histograms(histograms):
    faiss = pytest.importorskip("faiss")
    vectors = ch.embed(histograms)
    index = faiss.IndexFlatIP(256)
    index.add(vectors)
    nearest = ch.pairwise_distances(histograms).argsort(axis=1)[:, :3]
    for found, expected in zip(index.search(vectors, 8)[1], nearest, strict=True):
        assert set(expected) <= set(found)


def test_vectors_of_descriptors_follow_their_similarity(photos):
    described = ch.descriptors(photos)
    scores = 1 - ch.pairwise_distances(described)
    errors = []
    for dim in (8, 50, 128, 256, 320, 1024):
        vectors = ch.embed(described, dim=dim)
        assert (vectors.shape, vectors.dtype) == ((len(photos), dim), np.float32)
        assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-6)
        errors.append(abs(((1 + vectors @ vectors.T) / 2) ** 4 - scores).mean())
    assert errors[0] > errors[1] > errors[3] > errors[4] == pytest.approx(errors[5], abs=1e-6)
    assert errors[3] < 0.015
    assert errors[4] < 0.002
    assert np.array_equal(ch.embed(described[5:6]), ch.embed(described, threads=3)[5:6])


def test_threads_get_the_vectors_that_one_would(histograms):
    dims = [8, 9, 9, 8] * 5
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda dim: ch.embed(histograms[:2], dim=dim).tolist(), dims))
    assert found == [ch.embed(histograms[:2], dim=dim).tolist() for dim in dims]


def test_mistakes_are_named(histograms, photos):
    for dim in (7, 1025, 2.5):
        with pytest.raises(ch.ArgumentError, match="dim"):
            ch.embed(histograms, dim=dim)
    with pytest.raises(ch.ArgumentError, match=r"\.histogram"):
        ch.embed([ch.describe(photos[0]), histograms[0]])
    with pytest.raises(ch.ArgumentError, match="histograms"):
        ch.embed(histograms[0])
