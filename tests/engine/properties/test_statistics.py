"""Each figure against its definition, worked out the slow way."""

from fractions import Fraction
from itertools import combinations, product
from statistics import fmean, stdev

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalhub.engine.stats.correction import prediction_powered, rogan_gladen
from evalhub.engine.stats.estimate import estimate
from evalhub.engine.stats.flips import holm
from evalhub.engine.stats.gate import Outcome, decide
from evalhub.engine.stats.paired import paired
from evalhub.engine.stats.passes import pass_curves, worst_of_k
from evalhub.engine.stats.spread import histogram, quantile
from tests.support.properties import seeded

PASS_FAIL = st.sampled_from([0.0, 1.0])
SHARES = st.sampled_from([0.0, 0.1, 1 / 3, 0.7, 1.0]) | st.floats(0, 1)
COUNTS = st.integers(0, 30).flatmap(lambda count: st.tuples(st.integers(0, count), st.just(count)))


def groups_of(scores):
    return st.lists(st.lists(scores, min_size=1, max_size=4), min_size=1, max_size=6)


def close(value):
    return pytest.approx(value, abs=1e-9)


@seeded(60)
@given(groups_of(PASS_FAIL) | groups_of(SHARES) | groups_of(st.floats(-50, 50)), st.integers(1, 3))
def test_a_mean_is_over_scenarios_and_lies_in_its_interval(groups, cluster_count):
    means = list(map(fmean, groups))
    for clusters in (None, [number % cluster_count for number in range(len(groups))]):
        found = estimate(groups, clusters)
        assert found.mean == close(fmean(means))
        assert found.stderr == (close(stdev(means) / len(means) ** 0.5) if len(means) > 1 else None)
        assert found.low is None or (found.low <= found.mean <= found.high and found.low < found.high)


@seeded(40)
@given(groups_of(SHARES))
def test_pass_at_k_and_worst_of_k_are_means_over_every_choice_of_k_samples(groups):
    passes = [[score > 0.5 for score in group] for group in groups]
    for curve, rule, samples in zip(
        (*pass_curves(passes), worst_of_k(groups)), (any, all, min), (passes, passes, groups), strict=True
    ):
        assert list(curve) == [str(k) for k in range(1, max(map(len, groups)) + 1)]
        for k in map(int, curve):
            means = [fmean(map(rule, combinations(group, min(k, len(group))))) for group in samples]
            assert curve[str(k)] == close(fmean(means))


@seeded(40)
@given(
    st.lists(st.integers(-6, 6) | st.integers(-2000, 2000), min_size=1, max_size=8), st.sampled_from([1, 3, 10, 1009])
)
def test_a_comparison_is_the_sign_flip_test_and_turns_round_with_the_runs(steps, denominator):
    differences = [float(Fraction(step, denominator)) for step in steps]
    found, opposite = paired(differences), paired([-each for each in differences])
    assert found.p_value == close(
        fmean(abs(sum(each)) >= abs(sum(steps)) for each in product(*((s, -s) for s in steps)))
    )
    assert (opposite.difference, opposite.p_value, opposite.worse) == (-found.difference, found.p_value, found.better)
    assert (found.low, found.high) == ((None, None) if len(steps) == 1 else close((-opposite.high, -opposite.low)))
    assert found.low is None or (found.low > 0 or found.high < 0) == (found.p_value < 0.05)
    leniency = [Outcome.FAIL, Outcome.INCONCLUSIVE, Outcome.PASS]
    outcomes = [leniency.index(decide(found, drop)) for drop in (0, 0.1, 1, 100)]
    assert outcomes == sorted(outcomes)


@seeded(30)
@given(st.lists(SHARES, min_size=1, max_size=6))
def test_holms_p_values_keep_their_order_and_lie_between_the_plain_and_bonferronis(plain):
    pairs = sorted(zip(plain, holm(plain), strict=True))
    assert [adjusted for _, adjusted in pairs] == sorted(holm(plain))
    assert all(p <= adjusted <= min(p * len(plain), 1) for p, adjusted in pairs)


@seeded(60)
@given(
    st.lists(st.just(0) | st.integers(0, 10**9) | st.floats(1e-9, 1e4), min_size=1, max_size=8).map(sorted),
    SHARES,
    st.sampled_from([0, 1]),
)
def test_a_histogram_holds_every_value_once_and_a_quantile_is_numpys(values, share, finest):
    bins = histogram(values, finest)
    assert [each.rollouts for each in bins] == [
        sum(each.least <= value < each.below for value in values) for each in bins
    ]
    assert sum(each.rollouts for each in bins) == len(values)
    assert quantile(values, share) == pytest.approx(np.quantile(values, share), rel=1e-6, abs=1e-6)


@seeded(60)
@given(
    st.lists(st.tuples(SHARES, SHARES), min_size=2, max_size=8), st.lists(SHARES, max_size=8), COUNTS, COUNTS, COUNTS
)
def test_a_corrected_score_lies_in_its_interval(both, unlabelled, judged, negatives, positives):
    labels = {index: label for index, (_, label) in enumerate(both)}
    powered = prediction_powered([score for score, _ in both] + unlabelled, labels)
    assert unlabelled or powered.mean == close(fmean(labels.values()))
    for found in filter(None, (powered, rogan_gladen(judged, negatives, positives))):
        assert 0 <= found.low <= found.mean <= found.high <= 1
        assert found.low < found.high
