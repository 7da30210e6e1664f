import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.events import Kind
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.core.usage import Cost
from evalhub.engine.grading.asking import Answer
from evalhub.engine.grading.decision import Marked, by_panel
from evalhub.engine.providers.provider import Reply
from evalhub.engine.rollouts.recorder import Recorder
from evalhub.engine.rollouts.step_models import RowStepModels
from evalhub.engine.rollouts.steps import Steps
from evalhub.engine.rollouts.strategies.best_of import BestOf, named_in
from evalhub.engine.rollouts.strategy_prompts import check_prompts, filled


class Predicting:
    """An answer is as likely as it is common among those before it."""

    def __init__(self):
        self.contexts = {}

    async def act(self, messages, recorder, sample):
        recorder.add(Kind.MESSAGE, "agent", {"message": Message("assistant", "xyyzy"[sample - 1]).to_dict()})
        return "stop"

    async def predict(self, messages, answer, recorder):
        self.contexts[answer] = earlier = sorted(each.content for each in messages if each.role == "assistant")
        return earlier.count(answer) - 5.0


async def test_mutual_predictability_puts_each_answer_after_all_the_others():
    bench = Predicting()
    choice = await BestOf(5, {"by": "predictability"}).run(Steps([Message("user", "Pick.")], bench))
    assert (choice.answer.number, choice.answer.text) == (2, "y")
    assert bench.contexts == {"x": list("yyyz"), "y": list("xyyz"), "z": list("xyyy")}


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        ("Attempt 1 is best at first sight.\n**Best: 3**", 3),
        ("Attempt 2 is best. 1 is wrong.", 2),
        ("Attempt 3 is the best.\n\n1. It checks its work", 3),
        ("The best answer is 4, as in attempt 2.", 0),
        ("2.", 2),
    ],
)
def test_a_choice_is_read_only_where_it_is_plain(reply, named):
    assert named_in(reply) == named


@pytest.mark.parametrize(
    ("target", "hint", "tells"),
    [
        ("1200", "You should get 1,200 after multiplying by 3.", True),
        ("no", "There is no need to count them all.", False),
        ("no", "The answer is no.", True),
        ("B", "Be careful with the sign.", False),
    ],
)
async def test_a_hint_gives_the_answer_away_only_by_stating_it(target, hint, tells):
    assert await RowStepModels(Row("1", Scenario([], target)), None, None, None, None).gives_away(hint) == tells


def test_a_prompt_needs_its_placeholders_and_may_hold_latex():
    with pytest.raises(InputError, match=r"needs \{previous\}"):
        check_prompts({"improve": "Fix {task} {previos}"})
    check_prompts(own := {"synthesis": r"Merge {attempts} as \boxed{answer}"})
    assert filled("synthesis", own, attempts="these") == r"Merge these as \boxed{answer}"


async def test_a_judges_step_takes_its_time_in_the_model_and_not_its_wait():
    async def select(row, transcript):
        reply = Reply(Message("assistant", "Yes"), "stop", latency=2.0, waited=900.0, cost=Cost(0.1))
        (answer := Answer(1.0)).charge(reply)
        return Marked.by(by_panel({"judge": answer}))

    recorder = Recorder()
    await RowStepModels(Row("1", Scenario([])), None, None, None, None, select=select).rate(None, recorder)
    assert recorder.totals().latency == 2
