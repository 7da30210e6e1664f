import random

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.training.advantages import advantages, turn_advantages
from evalhub.engine.training.recipes.iterate import Buffer, progress
from evalhub.engine.training.samples import Pick
from evalhub.engine.training.shaping import Effort, Shaping


def test_advantages_use_the_sample_deviation_and_leave_out_what_has_no_reward():
    assert advantages([1, 0, 0, 0]) == pytest.approx([1.4997, -0.4999, -0.4999, -0.4999], abs=1e-4)
    assert advantages([1, None, 0, 0, 0]) == pytest.approx([1.4997, 0, -0.4999, -0.4999, -0.4999], abs=1e-4)
    assert advantages([0.1] * 3) == advantages([None, 1, None]) == advantages([None] * 3) == [0, 0, 0]


def test_turn_advantages_are_those_of_mt_grpo():
    found = turn_advantages([1, 0, 1, 0], [[0.7, None], [0.7, None], [0.2, None], [0, None]])
    assert [first for first, _ in found] == pytest.approx([1.7086, -0.0232, 0.3041, -1.9895], abs=1e-4)
    assert [second for _, second in found] == pytest.approx([0.8659, -0.8659] * 2, abs=1e-4)


def test_a_turn_is_credited_with_later_turns_and_a_sample_without_tools_with_its_total():
    found = turn_advantages([0, 0, 1, None], [[1, 1, None], [1, 0, None], [None], [1, None]], weight=0.5)
    high, low = 1.1545, 0.5773  # of one in three
    assert found[0] == pytest.approx([-low + (low + high) / 2, -low + high / 2, -low], abs=1e-3)
    assert found[1] == pytest.approx([-low + (low - low) / 2, -low - low / 2, -low], abs=1e-3)
    assert found[2:] == [pytest.approx([-low], abs=1e-3), [0, 0]]


def test_a_reward_is_a_weighted_sum_less_penalties_and_unknown_if_any_part_is():
    shaping = Shaping(length_penalty=0.01, free_tokens=100, turn_penalty=0.1, thinking_penalty=0.4, thinking_target=80)
    assert shaping.reward([(1, 1), (0.5, 0.4), (0, None)], Effort(130, 60, 3)) == pytest.approx(1.2 - 0.3 - 0.2 - 0.1)
    assert shaping.reward([(1, 1)], Effort(10, 800, 1)) == pytest.approx(0.6)
    assert shaping.reward([(1, 1), (0.5, None)], Effort(1, 1, 1)) is None
    assert shaping.reward([(1, 1)], Effort(None, 1, 1)) is shaping.reward([(1, 1)], Effort(1, None, 1)) is None
    with pytest.raises(InputError, match="length_penalty"):
        Shaping.parse({"length_penalty": -1})


def test_the_buffer_draws_by_variance_and_drops_its_lowest():
    buffer = Buffer(3, sharpness=1)
    for row, variance in enumerate([0, 0.1875, 0.25]):
        buffer.add(Pick(row), variance)
    assert list(buffer.chances().values()) == pytest.approx([0.2865, 0.3456, 0.3679], abs=1e-4)
    buffer.add(Pick(3), 0.1)
    buffer.add(Pick(4), 0.05)
    assert [pick.row for pick in buffer.variances] == [1, 2, 3]
    assert buffer.draw(random.Random(0), without_rows={1, 2}) == Pick(3)
    assert [progress(0.4, 0.7), progress(0.7, 0.4), progress(1, 0.7)] == pytest.approx([0.5, 0, 0.7])
