import random

import pytest

from evalhub.engine.stats.estimate import Estimate, estimate
from evalhub.engine.stats.ratio import RatioTally


def ratio_of(scenarios, clusters=None):
    tally = RatioTally()
    for samples, cluster in zip(scenarios, clusters or [None] * len(scenarios), strict=True):
        tally.add(samples, cluster)
    return tally.estimate()


def test_parts_are_pooled_and_a_scenario_weighs_the_same_however_many_samples_it_has():
    assert ratio_of([[(1, 1)], [(0, 3)]]).mean == 0.25
    assert ratio_of([[(1, 1)] * 5, [(0, 3)]]).mean == 0.25
    assert ratio_of([[(1, 1), (0, 0)], [(0, 1), (0, 1)]]).mean == pytest.approx(1 / 3)


def test_with_denominators_of_one_it_is_the_scores_own_estimate():
    groups, clusters = [[1, 0], [1, 1], [0, 0], [1, 1]], ["a", "a", "b", None]
    counted = [[(value, 1) for value in group] for group in groups]
    assert ratio_of([*counted, [(0, 0)]], [*clusters, None]) == estimate(groups, clusters)


def test_a_ratio_with_no_denominator_is_unknown_and_a_perfect_one_has_an_interval():
    assert ratio_of([[(0, 0)]]) == ratio_of([[(3, 0)]]) == Estimate()
    # Ten scenarios with no failure show no more than ten trials would.
    perfect = ratio_of([[(3, 3)]] * 10)
    assert (perfect.mean, perfect.low, perfect.high) == (1, pytest.approx(0.7225, abs=1e-4), 1)
    assert ratio_of([[(30, 2)]]) == Estimate(15)


def instructions(chance):
    """A prompt has 1 to 3 instructions, which tend to be met together."""
    own, count = chance.betavariate(1.6, 0.4), chance.choice((1, 1, 2, 3))
    return [(sum(chance.random() < own for _ in range(count)), count)]


def long_ones_fail(chance):
    count = chance.choice((1, 1, 1, 9))
    return [(count * (chance.random() < (0.9 if count == 1 else 0.3)), count)]


def right_when_attempted(chance):
    own = chance.random()
    return [(chance.random() < own, 1) if chance.random() < 0.5 else (0, 0) for _ in range(3)]


def words_a_sentence(chance):
    count = chance.randint(1, 10)
    return [(count * chance.uniform(5, 25), count)]


@pytest.mark.parametrize(
    ("draw", "truth", "copies"),
    [
        (instructions, 0.8, 1),
        (instructions, 0.8, 4),
        (long_ones_fail, 0.45, 1),
        (right_when_attempted, 0.5, 1),
        (words_a_sentence, 15, 1),
    ],
)
def test_the_interval_covers_the_true_ratio_95_times_in_100(draw, truth, copies):
    chance, clusters = random.Random(1), [n // copies for n in range(60 * copies)]
    samples = ([samples for _ in range(60) for samples in [draw(chance)] * copies] for _ in range(600))
    covered = sum(found.low <= truth <= found.high for found in (ratio_of(each, clusters) for each in samples))
    assert 0.925 <= covered / 600 <= 0.985
