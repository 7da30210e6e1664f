"""The games, and the simulated user."""

import pytest

from evalhub.engine.core.events import Transcript
from evalhub.engine.grading.checkers.efficiency import efficiency
from evalhub.engine.stats.estimate import mean_of_means
from evalhub.engine.worlds.games.grid import Board
from evalhub.engine.worlds.games.words import marks
from tests.support.worlds import packaged, play

CRANE = {"input": "Guess.", "world": {"kind": "words", "secret": "Crane", "baselines": [2]}}


def guesses(*words):
    return [("guess", {"word": word}) for word in words]


def test_efficiency_is_arc_agi_3s():
    assert efficiency([10, 10, 10], [8, 20, None]) == pytest.approx(0.275)
    assert efficiency([10, 10], [5, 5]) == 1
    assert efficiency([10, 10], [5, None]) == pytest.approx(1 / 3)


def test_a_repeated_letter_is_marked_only_as_often_as_the_word_has_it():
    assert marks("abbey", "bobby") == ["elsewhere", "absent", "right", "absent", "right"]


async def test_words_counts_only_real_guesses_and_keeps_its_secret():
    played = await play(CRANE, guesses("slate", "toolong", "grape", "brave", "CRANE"))
    assert played.results[0] == "s absent, l absent, a right, t absent, e right. Guesses left: 5."
    assert (played.outcome, played.stop_reason) == (((2 / 4) ** 2, "inefficient"), "stop")
    assert "crane" not in str(played.model.requests[-1]).lower()
    lost = await play(CRANE, guesses(*["slate"] * 9))
    assert (lost.outcome, lost.stop_reason, len(lost.results)) == ((0, "unfinished"), "out_of_moves", 6)


@pytest.mark.parametrize(
    ("rows", "presses"),
    [(["@~~~G"], 1), (["k@DG"], 4), (["@DG"], None), (["@xG"], None), (["@o#oG"], 2), (["@~~.G"], 2)],
)
def test_the_grids_rules(rows, presses):
    assert (route := Board(rows).shortest()) is presses is None or len(route) == presses


async def test_the_shortest_way_scores_1_in_every_packaged_grid_and_the_rules_are_never_told():
    for row in packaged("grid"):
        button = {way: name for name, way in row.scenario.world["buttons"].items()}
        steps = [
            ("press", {"button": button[way]})
            for rows in row.scenario.world["levels"]
            for way in Board(rows).shortest()
        ]
        played = await play(row, steps)
        assert (played.outcome, played.stop_reason) == ((1, ""), "stop")
        assert not any(word in str(played.model.requests[-1].messages) for word in ("left", "door", "key", "portal"))
    assert len({tuple(row.scenario.world["buttons"].values()) for row in packaged("grid")}) > 5
    assert (await play(row, steps[: row.scenario.world["baselines"][0]])).outcome == (
        pytest.approx(1 / 6),
        "unfinished",
    )


@pytest.mark.parametrize(("turns", "roles", "stop_reason"), [(8, 4, "stop"), (1, 2, "turn_limit")])
async def test_a_simulated_user_answers_from_a_persona_that_the_agent_never_sees(turns, roles, stop_reason):
    written = {"input": "Book me a table.", "world": {"kind": "user", "persona": "A party of six.", "turns": turns}}
    played = await play(written, ["For how many?", "Six.", "Booked for six.", "[END]"], seconds=1)
    said = [message.content for message in Transcript(played.events).messages]
    assert (said, played.stop_reason) == (
        ["Book me a table.", "For how many?", "Six.", "Booked for six."][:roles],
        stop_reason,
    )
    assert ["party of six" in str(request.messages) for request in played.model.requests] == [False, True, False, True][
        : roles if turns > 1 else 1
    ]
    assert (played.totals.model_calls, played.totals.latency) == (roles // 2, roles // 2)


def test_each_capability_weighs_the_same_whatever_its_size():
    small, large = [(1, "a"), (0, "b")], [(1, n) for n in range(2)] + [(0, n) for n in range(2, 8)]
    found = mean_of_means([small, large], is_pass_fail=True)
    squares = 2 * (0.5 / 4) ** 2 + 2 * (0.75 / 16) ** 2 + 6 * (0.25 / 16) ** 2
    assert (found.mean, found.stderr) == (0.375, pytest.approx((squares * 10 / 8) ** 0.5))
    assert found.low < 0.375 < found.high
