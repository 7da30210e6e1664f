"""Drops and ties among many runs, by seeded simulation, and the order of labels' values."""

import numpy as np
import pytest

from evalhub.engine.core.ordering import positions_of
from evalhub.engine.stats.flips import holm, sign_flip
from evalhub.engine.stats.many import beaten_by_best, change_of, find_drops, holm_among


def drops_in(scores, clusters=None):
    """`scores` is indexed by suite, checkpoint and scenario. Each drop is (suite, from, to, whether gradual)."""
    length, runs = scores.shape[1], scores.reshape(-1, scores.shape[2])
    series = [{n: runs[n].mean() for n in range(start, start + length)} for start in range(0, len(runs), length)]
    found = find_drops(series, lambda pairs: {(a, b): change_of(runs[b] - runs[a], clusters) for a, b in pairs})
    return [(drop.base // length, drop.base % length, drop.candidate % length, drop.is_gradual) for drop in found]


def drawn(chance, skill, scenarios=300):
    """Pass or fail for each skill. Scenarios differ in difficulty, and about a fifth flip between checkpoints."""
    difficulty = chance.normal(0, 3, (len(skill), 1, scenarios))
    return (chance.random((*skill.shape, scenarios)) < 1 / (1 + np.exp(difficulty - skill[..., None]))).astype(float)


def test_steady_checkpoints_are_marked_in_at_most_one_view_in_twenty():
    chance = np.random.default_rng(0)
    views = [drawn(chance, np.zeros((10, 20))) for _ in range(150)]
    assert np.mean([bool(drops_in(scores)) for scores in views]) <= 0.05
    # Without the correction nearly every view would have one.
    steps = [(np.diff(scores, axis=1).reshape(-1, 300)) for scores in views[:20]]
    assert np.mean([any(change_of(each).p_of_drop < 0.05 for each in own) for own in steps]) > 0.8


def test_scenarios_that_flip_together_are_not_taken_for_many():
    chance, clusters = np.random.default_rng(1), [n // 10 for n in range(300)]
    views = [drawn(chance, np.zeros((4, 10)), 30).repeat(10, axis=2) for _ in range(40)]
    assert np.mean([bool(drops_in(scores, clusters)) for scores in views]) <= 0.05
    assert np.mean([bool(drops_in(scores)) for scores in views]) > 0.8


def test_a_planted_drop_is_found_at_its_step():
    chance, skill = np.random.default_rng(2), np.zeros((10, 20))
    skill[3, 12:] = -1.4  # about 15 points
    assert np.mean([(3, 11, 12, False) in drops_in(drawn(chance, skill)) for _ in range(40)]) >= 0.9


def test_a_slow_decline_is_found_although_no_step_shows_it():
    chance, skill = np.random.default_rng(3), np.zeros((10, 20))
    skill[6] = np.linspace(0, -1.9, 20)  # about a point a step
    views = [drops_in(drawn(chance, skill)) for _ in range(40)]
    assert np.mean([any(suite == 6 and gradual for suite, _, _, gradual in view) for view in views]) >= 0.9
    assert np.mean([any(not gradual for *_, gradual in view) for view in views]) <= 0.1


def test_a_drop_in_partial_scores_outlasts_a_correction_for_thousands_of_tests():
    differences = np.random.default_rng(4).normal(-0.1, 0.2, 200)
    assert sign_flip(differences, 10_000).p_value * 2000 > 0.05  # no number of draws that a page can afford shows it
    assert change_of(differences).p_value * 2000 < 0.05
    # Where the draws do show the p-value, the bound is above it.
    weaker = differences - differences.mean() - 0.056
    assert sign_flip(weaker, 400_000).p_value <= change_of(weaker).p_value < 1e-3


def test_equal_models_are_all_tied_in_nineteen_columns_of_twenty():
    chance, beaten = np.random.default_rng(5), []
    for runs in drawn(chance, np.zeros((300, 8))):
        best = runs.mean(axis=1).argmax()
        changes = {(best, n): change_of(runs[n] - runs[best]) for n in range(8) if n != best}
        beaten.append(min(beaten_by_best(changes).values()) < 0.05)
    assert np.mean(beaten) <= 0.05


def test_tests_that_were_not_made_count_as_holm_would_count_them():
    made = {(1, 2): 0.004, (1, 3): 0.001, (1, 4): 0.2}
    assert list(holm_among(made, 10).items()) == [((1, 3), 0.01), ((1, 2), pytest.approx(0.036)), ((1, 4), 1.0)]
    assert holm([*made.values(), *[1.0] * 7])[:3] == [holm_among(made, 10)[pair] for pair in made]


@pytest.mark.parametrize(
    ("values", "positions"),
    [
        ("-5 0.5 900 1_000 2,500 1e4 12k 1.5M 2B", [-5, 0.5, 900, 1000, 2500, 1e4, 12e3, 1.5e6, 2e9]),
        ("0 step-500 step_1000 Step2k", [0, 500, 1000, 2000]),
        ("1e-5 3e-5 0.0001 .5", [1e-5, 3e-5, 1e-4, 0.5]),
        ("lr-0.05 lr-0.1", [0.05, 0.1]),
        ("500m-tokens 2b-tokens", [5e8, 2e9]),
        ("v1.9 v1.10 v2", [0, 1, 2]),
        ("2026-01-09 2026-01-10 2026-02-01", [0, 1, 2]),
        ("900 10k a2 a10 final", [0, 1, 2, 3, 4]),
        ("a-9 b-1", [0, 1]),
    ],
)
def test_values_are_ordered_as_numbers_or_else_naturally(values, positions):
    found = positions_of(reversed(values.split()))
    assert [found[value] for value in values.split()] == positions
