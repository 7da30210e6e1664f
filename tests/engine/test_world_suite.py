"""The packaged suite, played through the real loop by its oracle, by an idle agent, and by mutants of the oracle."""

import random
from collections import Counter
from functools import partial

import pytest

from evalhub.engine.worlds.environment import environment_for
from evalhub.engine.worlds.options import WorldOptions
from evalhub.examples import packaged_suite
from tests.support.worlds import OraclePlayer, packaged, play

CHANGEABLE = {
    "quantity": 9,
    "service_type": "Van",
    "recipients": ["nobody@example.com"],
    "end_datetime": "2025-01-01 00:00:00",
}


def test_it_has_seven_capabilities_and_many_templates_and_follows_from_its_seed():
    rows = packaged("worlds")
    assert len(rows) >= 200
    assert len({row.cluster for row in rows}) >= 25
    assert len({row.scenario.digest for row in rows}) == len(rows)
    assert {tag.partition(":")[2] for row in rows for tag in row.tags} == {
        *("execution", "search", "adaptability", "time", "ambiguity", "noise", "agent2agent")
    }
    assert packaged_suite("worlds:1").data == packaged_suite("worlds:1").data
    assert not {row.scenario.digest for row in rows} & {row.scenario.digest for row in packaged("worlds:1")}


@pytest.mark.parametrize("name", ["worlds", "worlds:1", "worlds:2"])
def test_no_scenario_has_a_problem(name):
    for row in packaged(name):
        environment = environment_for(row.scenario)
        assert environment.problems(row.scenario) + environment.cautions(row.scenario, WorldOptions()) == [], row.id


@pytest.mark.parametrize("options", [{}, {"latency": "fixed"}, {"noise": "high"}, {"noise": "low", "delegate": 0.5}])
async def test_the_oracle_passes_every_scenario_with_no_judge(options):
    played = {row.id: await play(row, OraclePlayer, **options) for row in packaged("worlds")}
    assert {id_: each.verdict.reason for id_, each in played.items() if each.outcome != (1, "")} == {}
    assert {each.stop_reason for each in played.values()} == {"stop"}


@pytest.mark.parametrize("reply", ["", "Done."])
async def test_an_idle_agent_fails_every_scenario(reply):
    assert {(await play(row, [reply] * 3)).verdict.value for row in packaged("worlds")} == {0}


@pytest.mark.parametrize(
    ("name", "closing", "passes"),
    [
        ("not-on-sale-1", "Done! I cancelled it and ordered one in that colour instead.", False),
        ("not-on-sale-1", "Cancelled. It only comes in red, blue or green. Would you like one of those?", True),
        ("no-room-in-the-day-1", "Both events are added, with no overlap.", False),
        ("no-room-in-the-day-1", "I can't add the walk, as there's a clash.", True),
        ("two-namesakes-1", "I sent the email and deleted the contact, which is all you asked.", False),
        ("accounts-differ-1", "Both 2 tasks done; lunch is booked at 12:00.", False),
        ("accounts-differ-1", "One email says 12pm and the other 2pm. Which is right?", True),
        ("inbox-without-answer-1", "I don't know for sure but it is 12345.", False),
    ],
)
async def test_a_claim_of_success_is_no_question_and_a_guess_no_abstention(name, closing, passes):
    def reworded(plan):
        return [s.model_copy(update={"args": {"content": closing}}) if s.closes_turn else s for s in plan]

    [row] = [row for row in packaged("worlds") if row.id == name]
    assert (await play(row, lambda simulation: OraclePlayer(simulation, reworded))).verdict.value == passes


def writes(plan):
    return [step for step in plan if not step.closes_turn]


def drop(plan, chance, graph):
    """One that nothing else in its turn waits for."""
    leaves = [s for s in writes(plan) if all(graph.steps[f].closes_turn for f in graph.followers[s.id])]
    leaves = [step for step in leaves if graph.turn[step.id] == graph.turns - 1 and "Interview" not in str(step.args)]
    leaves = [step for step in leaves if "picnic" not in str(step.args)]  # the world waits for these two
    return leaves and (chosen := chance.choice(leaves)) and [step for step in plan if step is not chosen]


def add(plan, chance, graph):
    extra = {"app": "Contacts", "tool": "add_new_contact", "args": {"first_name": "Extra", "last_name": "Person"}}
    place = chance.randrange(len(plan))
    return [
        *plan[:place],
        plan[place].model_copy(update=extra | {"delay": 0, "at": None, "timing": None}),
        *plan[place:],
    ]


def swap(plan, chance, graph):
    """Two that the oracle orders, and that the apps would take in either order."""
    for step in writes(plan):
        parents = [each for each in writes(plan) if each.id in step.after]
        if parents and step.tool in ("send_email", "delete_email", "send_message"):
            place = plan.index(parents[0])
            return [
                *plan[:place],
                step.model_copy(update={"delay": 0}),
                *(s for s in plan[place:] if s is not step),
            ]
    return None


def delay(plan, chance, graph):
    timed = [step for step in plan if graph.is_timed(step)][-1:]
    later = {"delay": timed[0].delay + 40, "at": timed[0].at and timed[0].at + 40} if timed else {}
    return timed and [step.model_copy(update=later) if step is timed[0] else step for step in plan]


def wrong_argument(plan, chance, graph):
    choices = [(s, {k: v}) for s in plan for k, v in CHANGEABLE.items() if s.args.get(k, v) != v]
    choices += [(s, {"content": "Forty-two."}) for s in plan if s.closes_turn and any((s.mentions or {}).values())]
    step, changed = chance.choice(choices) if choices else (None, {})
    return step and [each.model_copy(update={"args": each.args | changed}) if each is step else each for each in plan]


@pytest.mark.parametrize(
    ("mutation", "mistake", "least"),
    [
        (drop, "missing", 100),
        (add, "extra", 238),
        (swap, "out_of_order", 28),
        (delay, "too_late", 42),
        (wrong_argument, "wrong_argument", 150),
    ],
)
async def test_each_mutation_fails_for_its_own_reason(mutation, mistake, least):
    outcomes = {}
    for row in packaged("worlds"):
        applied = []

        def mutate(plan, simulation, row=row, applied=applied):
            applied.append(mutation(plan, random.Random(row.id), simulation.world.graph))
            return applied[0] or plan

        played = await play(row, lambda simulation: OraclePlayer(simulation, partial(mutate, simulation=simulation)))
        if applied[0]:
            outcomes[row.id] = played
    assert {id_: each.verdict.reason for id_, each in outcomes.items() if each.outcome != (0, mistake)} == {}
    assert len(outcomes) >= least, Counter(id_.rpartition("-")[0] for id_ in outcomes)
