import numpy as np
import pytest
from scipy.optimize import linprog

import colorhist as ch
from internals import emd


def random_histograms(count):
    random = np.random.default_rng(0)
    return [
        ch.Histogram(random.uniform(0, 80, (n, 3)), random.uniform(0.1, 9, n))
        for n in random.integers(1, 7, count)
    ]


def linear_program(a, b, partial):
    supply, demand = (a.weights, b.weights) if partial else (a.shares, b.shares)
    moved = min(supply.sum(), demand.sum())
    out_of = np.kron(np.eye(len(a)), np.ones(len(b)))
    into = np.kron(np.ones(len(a)), np.eye(len(b)))
    costs = ch.delta_e(a.lab[:, None], b.lab).ravel()
    limits = np.vstack([out_of, into]), np.append(supply, demand)
    return linprog(costs, *limits, np.ones((1, len(costs))), [moved]).fun / moved


@pytest.mark.parametrize("costs_at_once", [1, 40, 1 << 16])
@pytest.mark.parametrize("metric", ["emd", "partial_emd"])
def test_matrices_agree_with_a_linear_program(metric, costs_at_once, monkeypatch):
    monkeypatch.setattr(emd, "_COSTS_AT_ONCE", costs_at_once)
    items = random_histograms(6)
    expected = np.array([[linear_program(a, b, metric != "emd") for b in items] for a in items])
    assert ch.pairwise_distances(items, metric=metric) == pytest.approx(expected, abs=1e-6)
    some = ch.pairwise_distances(items[:2], items[1:], metric=metric, threads=2)
    assert some == pytest.approx(expected[:2, 1:], abs=1e-6)
    assert ch.pairwise_distances(items, [], metric=metric).shape == (6, 0)


@pytest.mark.parametrize("scale", [1e-3, 1e-12, 1e-200])
def test_a_tiny_mass_moves_to_its_nearest_bins(scale):
    a, b = random_histograms(2)
    nearest = a.shares @ ch.delta_e(a.lab[:, None], b.lab).min(axis=1)
    tiny = ch.Histogram(a.lab, a.weights * scale)
    assert ch.distance(tiny, b, metric="partial_emd") == pytest.approx(nearest)
    assert ch.distance(b, tiny, metric="partial_emd") == pytest.approx(nearest)
