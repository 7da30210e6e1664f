"""Stratified samples of rows, and shuffled options."""

from collections import Counter

import pytest

from evalhub.engine.benchmarks.sampling import can_shuffle, shuffled, stratified_sample
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row, Scenario

ROWS = [(f"{name}{n}", name) for name, size in (("law", 600), ("art", 300), ("music", 100)) for n in range(size)]


def question(choices, target="A", text="Which?"):
    return Row("1", Scenario([Message("user", text)], target, choices=choices))


@pytest.mark.parametrize("seed", range(5))
def test_each_stratum_has_its_share_and_a_larger_sample_holds_a_smaller(seed):
    small, large = (stratified_sample(ROWS, count, seed) for count in (50, 200))
    assert Counter(ROWS[n][1] for n in small) == {"law": 30, "art": 15, "music": 5}
    assert set(small) < set(large)
    assert small != stratified_sample(ROWS, 50, seed + 1)


def test_a_sample_does_not_depend_on_the_order_of_the_file():
    backwards = ROWS[::-1]
    assert {backwards[n] for n in stratified_sample(backwards, 37, 0)} == {
        ROWS[n] for n in stratified_sample(ROWS, 37, 0)
    }


def test_the_right_option_lands_on_each_letter_alike_and_is_followed_by_its_place():
    row = question(["same", "same", "other", "else"], "B")
    rows = [shuffled(row, f"key {n}", 0, 1) for n in range(2000)]
    assert all(each.scenario.choices["ABCD".index(each.scenario.target)] == "same" for each in rows)
    assert all(440 < count < 560 for count in Counter(each.scenario.target for each in rows).values())


@pytest.mark.parametrize("target", ["A, C", ["A", "C"]])
def test_several_right_options_move_together(target):
    for order in range(1, 20):
        scenario = shuffled(question(["yes 1", "no", "yes 2", "nor"], target), "key", 0, order).scenario
        letters = scenario.target.split(", ") if isinstance(target, str) else scenario.target
        assert {scenario.choices["ABCD".index(each)] for each in letters} == {"yes 1", "yes 2"}


def test_an_option_that_sums_up_those_above_stays_below_the_same_ones():
    row = question(["red", "blue", "All of the above", "grey", "None of these"], "C")
    orders = [shuffled(row, "key", 0, order).scenario for order in range(1, 20)]
    assert {tuple(each.choices[:2]) for each in orders} == {("red", "blue"), ("blue", "red")}
    assert {(each.target, *each.choices[2:]) for each in orders} == {("C", "All of the above", "grey", "None of these")}


@pytest.mark.parametrize(
    "option", ["A and B", "Both (a) and (b)", "both A and C are correct", "A, B, and C", "Option B only"]
)
def test_options_that_name_others_are_not_shuffled(option):
    assert not can_shuffle(question(["red", "blue", option]))


@pytest.mark.parametrize("option", ["A cat and a dog", "Vitamin A", "I and II", "Both parents", "a, an"])
def test_options_that_only_look_so_are_shuffled(option):
    assert can_shuffle(question(["red", "blue", option]))


def test_options_that_the_input_lists_are_not_shuffled():
    assert not can_shuffle(question(["red", "blue"], text="Which?\nA. red\nB. blue"))
