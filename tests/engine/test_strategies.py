from evalhub.engine.core.events import Kind
from evalhub.engine.core.messages import Message
from evalhub.engine.rollouts.steps import Steps
from evalhub.engine.rollouts.strategies.best_of import BestOf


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
