import math
from itertools import product

import numpy as np
import pytest
from scipy import stats

from evalhub.engine.stats.estimate import estimate
from evalhub.engine.stats.flips import holm, sign_flip
from evalhub.engine.stats.gate import decide, scenarios_needed
from evalhub.engine.stats.paired import paired

TRIALS = 2000


def flips(better, worse, same):
    return [1.0] * better + [-1.0] * worse + [0.0] * same


def test_eight_fixed_and_none_broken_is_the_exact_mcnemar_test():
    assert paired(flips(8, 0, 92)).p_value == pytest.approx(2 / 2**8)
    assert paired(flips(24, 9, 67)).p_value == pytest.approx(stats.binomtest(9, 33).pvalue)


@pytest.mark.parametrize(
    "differences", [[0.2, 0.4, -0.2, 1.0, 0.6, 1 / 3, 0.0], [math.pi, -1.1, math.e, 0.577216, 2**0.5]]
)
def test_the_sign_flip_test_counts_every_pattern_of_signs(differences):
    sums = [abs(np.dot(signs, differences)) for signs in product((1, -1), repeat=len(differences))]
    assert sign_flip(differences) == (pytest.approx(np.mean(np.array(sums) >= abs(sum(differences)) - 1e-12)), "exact")


@pytest.mark.parametrize(("count", "method"), [(300, "simulated"), (3000, "normal")])
def test_with_many_continuous_scores_it_agrees_with_the_t_test_and_with_itself(count, method):
    differences = list(np.random.default_rng(1).normal(1.5 / count**0.5, 1, count))
    assert sign_flip(differences) == (pytest.approx(stats.ttest_1samp(differences, 0).pvalue, abs=0.01), method)
    assert sign_flip(differences) == sign_flip(reversed(differences))


def test_the_interval_is_students_on_differences_that_are_well_spread():
    differences = [0.5, -0.5, 0.0, 0.75, -0.75, 0.25]
    result = paired(differences)
    assert (result.low, result.high) == pytest.approx(tuple(stats.ttest_1samp(differences, 0).confidence_interval()))
    assert (result.better, result.worse) == (3, 2)


def test_clusters_widen_the_error():
    result = paired([1, 1, 1, 0, 0, 1, 1, 1, 0, 0, 0, 0], list("aaabbbcccddd"))
    assert (result.stderr, result.clustered_stderr) == pytest.approx((0.15076, 0.19135), abs=1e-5)
    assert (result.p_value, result.clustered_p_value) == pytest.approx((2 / 2**6, 2 / 2**3))


def test_holm_scales_each_p_value_by_those_still_to_test():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_identical_results_do_not_claim_to_detect_any_drop():
    assert paired(flips(0, 0, 100), pass_fail=True).detectable == pytest.approx(0.078, abs=0.001)
    assert paired(flips(0, 0, 5), pass_fail=True).detectable is None


@pytest.mark.parametrize(
    ("differences", "max_drop", "outcome"),
    [
        (flips(9, 24, 67), None, "fail"),
        (flips(9, 12, 79), None, "pass"),
        (flips(24, 9, 67), None, "pass"),
        (flips(9, 24, 67), 0.3, "pass"),
        (flips(9, 24, 67), 0.2, "inconclusive"),
        (flips(9, 24, 67), 0.1, "fail"),
        (flips(9, 12, 79), 0.01, "inconclusive"),
        ([0.0], 0.1, "inconclusive"),
        ([], None, "inconclusive"),
    ],
)
def test_the_gate_follows_its_table(differences, max_drop, outcome):
    assert decide(paired(differences), max_drop) == outcome


@pytest.mark.parametrize(("sample", "outcome"), [((10, 10, 80), "pass"), ((7, 13, 80), "fail")])
def test_the_scenarios_that_it_asks_for_do_settle_the_gate(sample, outcome):
    more = scenarios_needed(paired(flips(*sample)), 0.02)
    times = math.ceil(1 + more / 100)
    assert decide(paired(flips(*sample) * (times + 1)), 0.02) == outcome
    assert decide(paired(flips(*sample) * (times // 2)), 0.02) == "inconclusive"


def simulated(drop, scenarios=500, discordant=0.2, seed=0):
    chances = [(discordant - drop) / 2, (discordant + drop) / 2, 1 - discordant]
    counts = np.random.default_rng(seed).multinomial(scenarios, chances, TRIALS)
    return [paired(flips(*each), pass_fail=True) for each in counts]


def test_identical_systems_pass_the_baseline_gate_at_least_95_times_in_100():
    assert np.mean([decide(result) == "pass" for result in simulated(0)]) >= 0.95


def test_a_true_drop_of_seven_points_fails_it_at_least_85_times_in_100():
    assert np.mean([decide(result) == "fail" for result in simulated(0.07)]) >= 0.85


def test_the_detectable_difference_is_found_about_four_times_in_five():
    drop = np.median([result.detectable for result in simulated(0)])
    assert 0.74 <= np.mean([result.is_regression for result in simulated(drop)]) <= 0.86


@pytest.mark.parametrize(("scenarios", "drop"), [(500, 0.07), (100, 0.0), (50, 0.07)])
def test_paired_intervals_cover_about_95_times_in_100(scenarios, drop):
    assert 0.93 <= np.mean([each.low <= -drop <= each.high for each in simulated(drop, scenarios)]) <= 0.97


def test_clustered_intervals_cover_where_plain_ones_do_not():
    generator, clusters = np.random.default_rng(0), [n // 10 for n in range(300)]
    samples = [list(generator.normal(0, 1, 30).repeat(10) + generator.normal(0, 1, 300)) for _ in range(500)]

    def covers(labels):
        return np.mean([(e := estimate([[x] for x in sample], labels)).low <= 0 <= e.high for sample in samples])

    assert 0.92 <= covers(clusters) <= 0.97
    assert covers(None) < 0.7


@pytest.mark.parametrize("counts", [(70, 3), (300, 120), (2, 400)])
def test_many_differences_of_two_sizes_have_the_exact_p_of_two_binomials(counts):
    halves, wholes = counts
    differences = (
        [0.5] * (halves // 2) + [-0.5] * (halves - halves // 2) + [1] * (wholes // 3) + [-1] * (wholes - wholes // 3)
    )
    a, b = np.meshgrid(np.arange(halves + 1), np.arange(wholes + 1))
    chances = stats.binom.pmf(a, halves, 0.5) * stats.binom.pmf(b, wholes, 0.5)
    as_far = np.abs(a - halves / 2 + 2 * b - wholes) >= abs(sum(differences))
    assert sign_flip(differences) == (pytest.approx(chances[as_far].sum(), rel=1e-9), "exact")
