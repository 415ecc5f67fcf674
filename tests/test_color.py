import numpy as np
import pytest

import colorhist as ch
import naive
from internals import parse_color
from samples import noise


def test_worked_values(level):
    expected = [(53.2408, 80.0925, 67.2032), (32.2970, 79.1875, -107.8602), (53.5850, 0, 0)]
    lab = ch.to_lab([(255, 0, 0), (0, 0, 255), (128, 128, 128)])
    np.testing.assert_allclose(lab, expected, atol=5e-4)
    assert ch.delta_e((50, 60, 20), (55, 40, 30)) == pytest.approx(11.6006, abs=1e-4)
    assert ch.delta_e((50, 0, 0), (50, 20, 0)) == 20


def test_grays_have_no_chroma_and_the_ends_are_exact(level):
    lab = ch.to_lab(np.arange(256, dtype=np.uint8)[:, None].repeat(3, 1))
    assert not lab[:, 1:].any()
    assert (lab[0, 0], lab[-1, 0]) == (0, 100)


def test_to_lab_matches_float64_across_the_cube(level):
    cube = (np.indices((52, 52, 52)).reshape(3, -1).T * 5).astype(np.uint8)
    assert np.abs(ch.to_lab(cube) - naive.to_lab(cube)).max() < 0.003


@pytest.mark.parametrize("dtype", [np.uint16, np.float32, np.float64])
def test_deep_samples_keep_their_precision(level, dtype):
    values = np.random.default_rng(1).random((70, 1031, 3)) ** 2
    top = 65535 if dtype == np.uint16 else 1
    rgb = (values * top).astype(dtype)
    assert np.abs(ch.to_lab(rgb) - naive.to_lab(rgb, top)).max() < 0.005


@pytest.mark.parametrize("scale", [np.uint8(1), np.float32(1 / 255)])
def test_to_lab_takes_any_shape_and_strides(level, scale):
    image = noise(37, 150) * scale
    for view in (image[::2, ::-3], image[..., ::-1], image.transpose(1, 0, 2), image[:, :1]):
        np.testing.assert_array_equal(ch.to_lab(view), ch.to_lab(view.copy()))
    assert ch.to_lab(image[0, 0]).shape == (3,)
    assert ch.to_lab(image[None, :0]).shape == (1, 0, 150, 3)


def test_every_color_survives_the_trip_to_lab_and_back():
    colors = noise(1, 20000)[0]
    np.testing.assert_array_equal(ch.Histogram(ch.to_lab(colors), np.ones(20000)).rgb, colors)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 2e-4), (np.float64, 1e-10)])
def test_delta_e_matches_and_broadcasts(level, dtype, tolerance):
    lab = ch.to_lab(noise(1, 77)[0]).astype(dtype)
    distances = ch.delta_e(lab[:, None], lab)
    assert distances.dtype == dtype
    np.testing.assert_allclose(distances, naive.delta_e(lab[:, None], lab), atol=tolerance)
    np.testing.assert_allclose(distances, distances.T, atol=tolerance)
    assert not distances.diagonal().any()


@pytest.mark.parametrize(
    "typed",
    [
        "#c00",
        "C00",
        " CC0000\n",
        "#cc0000",
        "# cc0000",
        "RGB( 204 , 0,0 )",
        "rgb(204 0 0)",
        (204, 0, 0),
    ],
)
def test_colors_as_typed(typed):
    assert parse_color(typed) == (204, 0, 0)


def test_css_names_in_any_case():
    assert parse_color(" Navy") == (0, 0, 128)
    assert parse_color("Light Blue") == (173, 216, 230)


@pytest.mark.parametrize(
    "typed", ["", "reddish", "#12", "rgb(300,0,0)", "#ff000080", (1, 2), (0.5, 0, 0), 7]
)
def test_unclear_colors_are_refused(typed):
    with pytest.raises(ch.ArgumentError, match="not understood"):
        parse_color(typed)
