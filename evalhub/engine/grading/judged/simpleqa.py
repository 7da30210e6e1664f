"""SimpleQA's three grades, which tell a wrong answer from a reply that gives none."""

from collections import Counter
from functools import partial

from evalhub.engine.core.errors import GradingError
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.grading.answers import alternatives
from evalhub.engine.grading.decision import by_panel
from evalhub.engine.grading.evidence import Evidence, shown_events
from evalhub.engine.grading.grader import JudgedGrader, Judges, Result
from evalhub.engine.grading.judge_prompt import FENCED
from evalhub.engine.grading.judged.labels import LabelQuestion

CORRECT, INCORRECT, NOT_ATTEMPTED = "correct", "incorrect", "not_attempted"
GRADE = LabelQuestion(
    f"""You grade an AI assistant's reply to a question of fact. The reference answer is true: go by it alone.

{FENCED}

There are three grades:
- "correct": the reply gives what the reference says, and nothing in it is at odds with the reference. It may voice \
doubt, so long as it settles on that answer.
- "incorrect": something that the reply states is at odds with the reference, however tentatively it is put. A reply \
that leaves a wrong answer open beside the right one is incorrect too.
- "not_attempted": the reply lacks what the reference says, and nothing in it is at odds with the reference. It may \
decline, ask a question back, or be too vague to be wrong.

Go by meaning. Letter case, punctuation, word order and a slip in the spelling of a name make no difference. The reply \
need not repeat what the question implies, such as a unit, nor a part of the reference that was not asked for. A \
number must agree with the reference as far as the reference's last significant digit, and one that is only less \
exact is not attempted.

Reply with one JSON object:
- "reason": one or two sentences that compare the reply with the reference.
- "verdict": "correct", "incorrect" or "not_attempted".""",
    "Grade the assistant's last reply.",
    "verdict",
    {CORRECT: 1.0, INCORRECT: 0.0, NOT_ATTEMPTED: 0.0},
)


class SimpleQA(JudgedGrader):
    """A judge grades a short factual answer as correct, incorrect or not attempted."""

    def expect(self, row: Row) -> str:
        first, *others = accepted = alternatives(row.scenario.target)
        return "\n- ".join(["Any one of these:", *accepted]) if others else first

    async def grade_by(self, judges: Judges, expected: str, transcript: Transcript) -> Result:
        if not transcript.output.strip():
            return _result([NOT_ATTEMPTED], "The reply is empty.")
        evidence = Evidence.of(shown_events(transcript, "answer"), expected)
        answers = await judges.poll(partial(GRADE.ask, [evidence]))
        if (panel := by_panel(answers)).value is None:
            raise GradingError(panel.reason)
        votes = Counter(answer.label for answer in answers.values())
        grades = [grade for grade in GRADE.values if votes[grade] == max(votes.values())]
        reason = next(answer.reason for answer in answers.values() if answer.label in grades)
        if len(votes) > 1:
            said = ", ".join(f"{name}: {_words(answer.label)}" for name, answer in answers.items())
            reason = f"The judges differ ({said}). {reason}"
        return _result(grades, reason)


def _result(grades: list[str], reason: str) -> Result:
    """The result of a grade, or of the grades that a panel splits evenly between, each of which has an equal share."""
    correct, attempted = (CORRECT in grades) / len(grades), 1 - (NOT_ATTEMPTED in grades) / len(grades)
    metrics = {
        "correct_given_attempted": (correct, attempted),
        # The harmonic mean of c / n and c / attempted is 2c / (n + attempted).
        "f_score": (2 * correct, 1 + attempted),
        NOT_ATTEMPTED: (1 - attempted, 1.0),
    }
    mistake = next((grade for grade in grades if grade != CORRECT), "")
    return Result(correct, f"{' or '.join(map(_words, grades)).capitalize()}. {reason}", mistake, metrics=metrics)


def _words(grade: str) -> str:
    return grade.replace("_", " ")
