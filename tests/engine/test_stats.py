import math
import random

import pytest
from scipy import stats

from evalhub.engine.stats.estimate import Estimate, estimate
from evalhub.engine.stats.passes import pass_curves


def singles(*scores):
    return [[score] for score in scores]


@pytest.mark.parametrize(("passed", "count"), [(0, 1), (1, 1), (0, 5), (5, 5), (3, 10), (42, 100)])
def test_pass_fail_scores_get_wilsons_interval(passed, count):
    found = estimate(singles(*[1] * passed, *[0] * (count - passed)))
    expected = stats.binomtest(passed, count).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(expected))


def test_other_scores_get_students_interval():
    scores = [0.1, 0.5, 0.8, 0.3, 0.55]
    found = estimate(singles(*scores))
    assert found.stderr == pytest.approx(stats.sem(scores))
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, 4, 0.45, stats.sem(scores)))


def test_an_interval_stays_within_what_a_score_can_be():
    found = estimate(singles(0.1, 0.9))
    assert (found.low, found.high) == (0, 1)


def test_too_little_data_gives_nulls():
    assert estimate([]) == Estimate()
    assert estimate(singles(0.5)) == Estimate(0.5, None, None, None)


def test_nan_is_left_out():
    assert estimate(singles(1, math.nan, 0)) == estimate(singles(1, 0))


def test_samples_are_averaged_per_scenario_first():
    assert estimate([[1, 1, 1], [0]]).mean == 0.5


@pytest.mark.parametrize("scores", [(1, 0, 1, 1, 0, 1), (1, 1, 1), (0.2, 0.9, 0.5, 0.6, 0.5)])
def test_copying_every_rollout_does_not_shrink_the_interval(scores):
    once, copied = estimate(singles(*scores)), estimate([[score] * 5 for score in scores])
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high))


def test_clusters_widen_the_interval():
    scores = singles(1, 1, 1, 0, 0, 1, 1, 1, 0, 0, 0, 0)
    found = estimate(scores, "aaabbbcccddd")
    size = 0.25 / 0.19135**2  # the clustered standard error, worked out by hand
    half = 1.96 * math.sqrt(0.25 / size + 1.96**2 / (4 * size**2)) / (1 + 1.96**2 / size)
    assert found.stderr == pytest.approx(0.15076, abs=1e-5)
    assert found.low == pytest.approx(0.5 - half, abs=1e-4)
    assert found.low < estimate(scores).low


@pytest.mark.parametrize(("scenarios", "samples"), [(10, 1), (20, 4), (100, 8)])
def test_the_interval_covers_the_truth_about_95_times_in_100(scenarios, samples):
    chance = random.Random(1)

    def covers():
        rates = (chance.betavariate(0.6, 1.4) for _ in range(scenarios))
        found = estimate([[float(chance.random() < rate) for _ in range(samples)] for rate in rates])
        return found.low <= 0.3 <= found.high

    assert 0.91 <= sum(covers() for _ in range(1000)) / 1000 <= 0.98


def test_pass_at_k_and_pass_all_k():
    any_of, all_of = pass_curves([[True, True, False, False, False]])
    assert (any_of["2"], all_of["2"], any_of["5"], all_of["5"]) == pytest.approx((0.7, 0.1, 1, 0))


def test_a_scenario_with_too_few_samples_counts_with_those_that_it_has():
    assert pass_curves([[False, False], [True]]) == ({"1": 0.5, "2": 0.5}, {"1": 0.5, "2": 0.5})
    assert pass_curves([[True, False], [False]]) == ({"1": 0.25, "2": 0.5}, {"1": 0.25, "2": 0})
