import numpy as np
import pytest

from knotbench.statistics import holm, interval, paired_p_values

CLUSTERS = np.repeat(np.arange(60), 5)


def related_scores(rng):
    """Mean zero, with most of the variance shared within a cluster."""
    return rng.normal(size=60)[CLUSTERS] + 0.3 * rng.normal(size=len(CLUSTERS))


def coverage(clusters):
    rng, covered = np.random.default_rng(0), 0
    for seed in range(400):
        scores = related_scores(rng)
        low, high = interval(lambda w, scores=scores: w @ scores / w.sum(1), clusters, 400, seed)
        covered += low <= 0 <= high
    return covered / 400


def test_intervals_cover_the_true_mean_only_if_clusters_are_resampled():
    assert 0.91 <= coverage(CLUSTERS) <= 0.98
    assert coverage(np.arange(len(CLUSTERS))) < 0.75


def test_too_few_clusters_give_no_interval():
    assert interval(lambda weights: weights.sum(1), ["a", "a", "b"], 100, 0) is None


def test_equal_methods_are_told_apart_in_about_one_run_in_twenty(monkeypatch):
    monkeypatch.setattr("knotbench.statistics.SIGN_FLIPS", 1_000)
    rng = np.random.default_rng(1)
    alarms = [
        (paired_p_values(np.array([related_scores(rng) for _ in range(4)]), CLUSTERS, seed) < 0.05).any()
        for seed in range(500)
    ]
    assert 0.015 <= np.mean(alarms) <= 0.07


def test_pairing_finds_a_gain_far_below_the_spread_between_rnas():
    rng = np.random.default_rng(2)
    base = related_scores(rng)
    p_values = paired_p_values(np.array([base, base + 0.05 + 0.05 * related_scores(rng), base]), CLUSTERS, 0)
    assert p_values[0, 1] < 0.001
    assert p_values[0, 2] == 1


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])
