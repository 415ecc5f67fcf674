from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import colorhist as ch
from colorhist import evaluation as ev

# One query, whose relevant items come first, third and sixth.
SCORES, LABELS, QUERY = [[6, 5, 4, 3, 2, 1]], list("ababba"), {"query_labels": ["a"]}


def naive_average_precision(ranked):
    ranks = np.flatnonzero(ranked) + 1
    return np.mean(np.arange(1, len(ranks) + 1) / ranks)


def test_worked_values():
    assert ev.mean_average_precision(SCORES, LABELS, **QUERY) == pytest.approx(13 / 18)
    curve = ev.precision_recall(SCORES, LABELS, recalls=[0.1, 1 / 3, 0.5, 1], **QUERY)
    assert curve == pytest.approx([1, 1, 2 / 3, 1 / 2])
    spatial = [ev.spatial_precision(SCORES, LABELS, k=k, **QUERY) for k in (1, 2, 3, 9)]
    assert spatial == pytest.approx([1, 2 / 3, 1 / 2, 1 / 2])
    assert [ev.knn_accuracy(SCORES, LABELS, k=k, **QUERY) for k in (1, 2, 3, 5)] == [1, 1, 1, 0]


@given(st.lists(st.tuples(st.integers(0, 2), st.booleans()), max_size=5), st.integers(0, 2))
def test_ties_give_the_mean_over_all_orders(items, score):
    items = [*items, (score, True)]
    expected = np.mean(
        [
            naive_average_precision([hit for _, hit in sorted(order, key=lambda item: -item[0])])
            for order in permutations(items)
        ]
    )
    scores, labels = zip(*items, strict=True)
    found = ev.mean_average_precision([scores], labels, query_labels=[True])
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("labels", ["aabbb", "bbbaa"])
def test_a_constant_score_gains_nothing_from_the_input_order(labels):
    arguments = np.zeros((1, 5)), list(labels)
    assert ev.mean_average_precision(*arguments, **QUERY) == pytest.approx(0.5925)
    assert ev.precision_recall(*arguments, **QUERY) == pytest.approx(0.5)
    assert ev.spatial_precision(*arguments, k=1, **QUERY) == pytest.approx(0.4)


def test_each_item_is_left_out_of_its_own_ranking():
    places = np.array([0, 3, 2, 6, 50])
    scores, labels = -abs(places[:, None] - places), list("aabbc")
    # The lone "c" has nothing to find.
    assert ev.average_precisions(scores, labels) == pytest.approx([1 / 2, 5 / 12, 1 / 3, 1 / 2])
    some = ev.average_precisions(scores[[2, 0]], labels, query_items=[2, 0])
    assert some == pytest.approx([1 / 3, 1 / 2])
    assert ev.knn_accuracy(scores, labels, k=1) == 0


def test_recall_levels_are_not_rounded_up():
    labels = [1] * 55 + [0] + [1] * 45
    assert ev.precision_recall([-np.arange(101)], labels, recalls=[0.55], query_labels=[1]) == [1]


@pytest.mark.parametrize("k", [1, 2, 4])
def test_knn_accuracy_agrees_with_classify(k):
    random = np.random.default_rng(k)
    items = [ch.Histogram([[level, 0, 0]], [1]) for level in random.integers(0, 8, 30) * 8]
    labels = random.integers(0, 3, 30).tolist()
    right = [
        ch.classify([item], items[:i] + items[i + 1 :], labels[:i] + labels[i + 1 :], k=k)
        == [labels[i]]
        for i, item in enumerate(items)
    ]
    assert ev.knn_accuracy(-ch.pairwise_distances(items), labels, k=k) == np.mean(right)


@pytest.mark.parametrize(
    ("scores", "labels", "options", "message"),
    [
        (np.zeros((2, 3)), [0, 0, 1], {}, r"shape \(3, 3\)"),
        (np.full((2, 2), np.nan), [0, 0], {}, "NaN"),
        (np.zeros((2, 2)), [0, 1], {}, "no query has another item"),
        (np.zeros((2, 2)), [[0], [0]], {}, "hashable"),
        (np.zeros((1, 2)), [0, 0], {"query_items": [2]}, "query_items"),
        (np.zeros((1, 2)), [0, 0], {"query_items": [0], "query_labels": [0]}, "not both"),
    ],
)
def test_bad_arguments_are_named(scores, labels, options, message):
    with pytest.raises(ch.ArgumentError, match=message):
        ev.mean_average_precision(scores, labels, **options)
