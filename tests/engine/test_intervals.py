"""Intervals on samples with little or no spread."""

import math

import numpy as np
import pytest
from scipy import optimize, stats

from benchmarks.intervals import coverage
from evalhub import display
from evalhub.engine.stats.bounded import score_margins
from evalhub.engine.stats.correction import prediction_powered, rogan_gladen
from evalhub.engine.stats.estimate import estimate, mean_of_means
from evalhub.engine.stats.gate import decide, scenarios_needed
from evalhub.engine.stats.paired import paired
from evalhub.operations.summaries import Score
from tests.engine.test_paired import flips

Z = stats.norm.ppf(0.975)


def tango(better, worse, n):
    """From the closed form of the restricted maximum-likelihood estimate."""

    def statistic(delta):
        b = -better - worse + (2 * n - better + worse) * delta
        share = (math.sqrt(b * b + 8 * n * worse * delta * (1 - delta)) - b) / (4 * n)
        return (better - worse - n * delta) / math.sqrt(n * (2 * share + delta * (1 - delta)))

    mean = (better - worse) / n
    low = optimize.brentq(lambda delta: statistic(delta) - Z, -0.9999, mean - 1e-6)
    return low, optimize.brentq(lambda delta: statistic(delta) + Z, mean + 1e-6, 0.9999)


@pytest.mark.parametrize("counts", [(0, 0, 3), (1, 0, 99), (0, 2, 18), (7, 1, 13), (10, 10, 80)])
def test_the_score_interval_is_tangos_on_pass_fail_pairs(counts):
    below, above = score_margins(flips(*counts), n := sum(counts), -1, 1)
    mean = (counts[0] - counts[1]) / n
    assert (mean - below, mean + above) == pytest.approx(tango(*counts[:2], n))


@pytest.mark.parametrize(
    ("differences", "clusters"),
    [([0.0] * 3, None), ([0, 0.001, -0.001], None), ([0.05] * 3, None), ([0.0] * 900, [0, 1, 2] * 300)],
)
def test_three_units_that_hardly_differ_do_not_rule_out_a_drop(differences, clusters):
    result = paired(differences, clusters, span=1)
    assert result.low < -0.5
    assert decide(result, 0.01) == "inconclusive"


def test_enough_equal_pairs_do_and_the_gate_says_how_many():
    assert scenarios_needed(paired([0.0] * 3), 0.01) == 380  # z² / (n + z²) is 0.01 at n = 380.3
    assert [decide(paired([0.0] * n), 0.01) for n in (380, 381)] == ["inconclusive", "pass"]


def test_a_large_sample_keeps_students_interval():
    differences = flips(209, 152, 958)
    result = paired(differences, pass_fail=True)
    assert (result.difference, result.stderr) == pytest.approx((0.043215, 0.014361), abs=1e-6)
    expected = stats.ttest_1samp(differences, 0).confidence_interval()
    assert (result.low, result.high) == pytest.approx(tuple(expected), abs=1e-4)


def test_the_interval_the_test_and_the_gate_agree():
    chance = np.random.default_rng(0)
    kinds = ([1.0, -1.0, 0.0], [0.25, -0.5, 0.0], [0.1, 0.1, -0.02], [-0.1, -0.1, 0.0], [-3.0, 2.0, -1.0])
    for trial in range(400):
        count = int(chance.integers(2, 40))
        differences = chance.choice(kinds[trial % 5], count, p=chance.dirichlet([0.5] * 3)).tolist()
        result = paired(differences, [n // 2 for n in range(count)] if trial % 3 == 0 and count > 2 else None)
        assert result.low <= result.difference <= result.high
        assert result.high - result.low > 0.01
        assert (result.low > 0 or result.high < 0) == (result.decisive_p_value < 0.05)
        assert (decide(result) == "fail") == (decide(result, 0) == "fail") == (result.high < 0)


def test_a_collapse_in_too_few_clusters_to_show_it_is_inconclusive():
    assert decide(paired([-1.0] * 60, [0, 1, 2] * 20)) == "inconclusive"
    assert decide(paired([-1.0] * 60, [0, 1, 2, 3, 4, 5] * 10)) == "fail"


def test_scenarios_with_one_partial_score_allow_for_others():
    found, unseen = estimate([[0.7]] * 5), Z**2 / (5 + Z**2)
    assert (found.low, found.high) == pytest.approx((0.7 * (1 - unseen), 0.7 + 0.3 * unseen))


@pytest.mark.parametrize(
    "found",
    [
        estimate([[5]] * 20),
        estimate([[0.5, 0.25]] * 6, "aabbcc"),
        estimate([[-0.5], [-0.4]] * 100).clipped(),
        mean_of_means([[(0.5, n) for n in range(4)], [(0.25, n) for n in range(4, 8)]], False),
        prediction_powered([0.7] * 100, dict.fromkeys(range(30), 0.7 + 1e-9)),
        rogan_gladen((0, 1000), (60, 100), (95, 100)),
        rogan_gladen((1000, 1000), (95, 100), (60, 100)),
    ],
)
def test_no_other_interval_collapses(found):
    assert found.low <= found.mean <= found.high
    assert found.high - found.low > 0.01


def test_a_small_group_limits_what_a_mean_of_means_can_show():
    found = mean_of_means([[(1.0, "a"), (1.0, "b")], [(float(n % 2), n) for n in range(1000)]], True)
    assert (found.mean, found.low < 0.5) == (0.75, True)


def test_a_mean_of_means_keeps_a_scale_of_its_own():
    assert mean_of_means([[(4.0, 1), (6.0, 2)], [(7.0, 3), (7.0, 4)]], False).mean == 6


def test_a_corrected_score_weighs_scenarios_as_the_plain_one_does():
    judged = [1.0, 1.0, 1.0, 0.0]
    assert prediction_powered(judged, dict(enumerate(judged)), weights=[1 / 3] * 3 + [1]).mean == pytest.approx(0.5)


def test_rounding_leaves_an_interval_its_width():
    assert display.interval(Score(mean=1, low=0.99962, high=1)) == "99.96% to 100.00%"
    assert display.change_interval(0.49996, 0.50021) == "+0.5 to +0.5002"


@pytest.mark.parametrize(
    "case",
    [
        "50 pairs, 2% worse",
        "30 pairs of 4 samples, a drop of 3 points",
        "20 clusters of 10 that flip together, 5% worse",
        "30 partial scores, noise of 0.02, 4% fall by 0.8",
        "A mean of 10 scores of 0.8, but 10% are 0",
    ],
)
def test_the_interval_covers_where_students_does_not(case):
    own, students = coverage(case, 150)
    assert own >= 0.93
    assert students < 0.85
