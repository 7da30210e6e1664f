"""Applying a rubric to a rollout, with programs and with one judge or a panel."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from evalhub.engine.core.criteria import RATED, WITHOUT_CRITERIA, Criterion, Rules, leaves_of, paths_of
from evalhub.engine.core.events import Transcript
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.text import digest, plural
from evalhub.engine.grading.asking import Answer, Asker, Memory, all_of
from evalhub.engine.grading.decision import Decision, Marked, by_panel, by_program
from evalhub.engine.grading.evidence import Evidence, shown_events, turns_of, up_to
from evalhub.engine.grading.grader import Grader
from evalhub.engine.grading.judge import Judge
from evalhub.engine.grading.judge_prompt import PITFALL, Question
from evalhub.engine.grading.rating import rank, rate
from evalhub.engine.grading.rubric import grader_of, rubric_score, unmet_musts, word_for
from evalhub.engine.sandboxes.options import BackendName

MUST_PASS = "must_pass"
"""The kind of mistake of a rollout that fails a must-pass criterion."""
_WITHOUT_REFERENCE = ("rar-explicit", "rar-implicit", "direct-likert")


def reference_is_shown(rules: Rules) -> bool:
    return rules.scoring not in _WITHOUT_REFERENCE


def reference_for(row: Row, rules: Rules) -> object:
    return row.scenario.target if reference_is_shown(rules) else None


def questions_of(criteria: Sequence[Criterion]) -> list[Question]:
    questions, seen = [], Counter[tuple[str, ...]]()
    for path, criterion in zip(paths_of(criteria), criteria, strict=True):
        context = ["The criterion is one part of this, from the whole inwards:", *(f"- {text}" for text in path)]
        question = Question(criterion.text, "\n".join(context * bool(path) + [PITFALL] * criterion.is_pitfall))
        questions.append(question._replace(repeat=seen[asked := (question.text, question.context, criterion.about)]))
        seen[asked] += 1
    return questions


def row_for(criterion: Criterion, row: Row) -> Row:
    return row if criterion.target is None else replace(row, scenario=replace(row.scenario, target=criterion.target))


def over_turns(criterion: Criterion, credits: Sequence[float]) -> float:
    """A criterion's credit over all turns: the mean, or for a must-pass the worst turn's."""
    return (max if criterion.weight < 0 else min)(credits) if criterion.must_pass else statistics.fmean(credits)


@dataclass(frozen=True)
class RubricScorer:
    """Applies rubrics. A copy by `replace`, with other rules or judges, shares its graders and needs no closing."""

    askers: Sequence[Asker]
    rules: Rules
    together: bool = False
    explains: bool = False
    sandbox: BackendName | None = None
    _graders: dict[str, Grader] = field(default_factory=dict)

    async def aclose(self) -> None:
        for grader in self._graders.values():
            await grader.aclose()

    async def mark(self, criteria: Sequence[Criterion], row: Row, transcript: Transcript, memory: Memory) -> Marked:
        if self.rules.scoring in RATED:
            evidence = self._evidence(row, transcript, "answer")
            guide = () if self.rules.scoring in WITHOUT_CRITERIA else criteria
            ratings = await all_of(rate(asker, evidence, guide, memory) for asker in self.askers)
            return Marked.by(self._by_panel(ratings))
        decisions = await self.decide(criteria, leaves_of(criteria), row, transcript, memory)
        whole = [decision for decision in decisions if not decision.turn]
        if missing := [decision for decision in whole if decision.value is None]:
            error = f"No verdict on {len(missing)} of {len(whole)} criteria. {missing[0].reason}"
            return Marked(None, decisions, error=error)
        credits = {decision.criterion or 0: decision.value or 0.0 for decision in whole}
        mistake = MUST_PASS if unmet_musts(criteria, credits) else ""
        return Marked(rubric_score(criteria, credits, self.rules), decisions, mistake)

    async def decide(
        self, criteria: Sequence[Criterion], indexes: Iterable[int], row: Row, transcript: Transcript, memory: Memory
    ) -> list[Decision]:
        """The verdicts on some criteria. A criterion about turns gets a verdict for each turn, and one for them all."""
        questions, decisions = questions_of(criteria), []
        views: dict[tuple[str, int], dict[int, Question]] = defaultdict(dict)
        for index in indexes:
            criterion = criteria[index]
            for turn in turns_of(transcript) if criterion.about == "turn" else [0]:
                if criterion.grader:
                    decision = await self._run(criterion, row, up_to(transcript, turn) if turn else transcript)
                    decisions.append(replace(decision, criterion=index, turn=turn))
                else:
                    views[criterion.about, turn][index] = questions[index].on_turn(turn)
        judges = [Judge(asker, self.rules.is_binary, self.together, self.explains) for asker in self.askers]

        async def judged(about: str, turn: int, asked: dict[int, Question]) -> list[Decision]:
            evidence = self._evidence(row, transcript, about, turn)
            panel = await all_of(judge.decide(evidence, list(asked.values()), memory) for judge in judges)
            by_criterion = zip(asked, *panel, strict=True)
            return [replace(self._by_panel(answers), criterion=index, turn=turn) for index, *answers in by_criterion]

        for found in await all_of(judged(*view, asked) for view, asked in views.items()):
            decisions += found
        by_turn = defaultdict(list)
        for decision in decisions:
            if decision.turn and decision.criterion is not None:
                by_turn[decision.criterion].append(decision)
        decisions += [_summed_up(criteria[index], turns) for index, turns in by_turn.items()]
        for decision in decisions:
            decision.label = "" if decision.value is None else word_for(decision.value)
        return decisions

    async def rank(
        self, criteria: Sequence[Criterion], row: Row, transcripts: Sequence[Transcript], memory: Memory
    ) -> list[Marked]:
        group = [self._evidence(row, each, "trajectory") for each in transcripts if not each.not_captured]
        panel = await all_of(rank(asker, group, criteria, memory) for asker in self.askers if group)
        ranked = map(self._by_panel, zip(*panel, strict=True))
        return [Marked.by(Decision(None, why) if (why := each.not_captured) else next(ranked)) for each in transcripts]

    def _evidence(self, row: Row, transcript: Transcript, about: str, turn: int = 0) -> Evidence:
        return Evidence.of(shown_events(transcript, about, turn), reference_for(row, self.rules))

    def _by_panel(self, answers: Sequence[Answer]) -> Decision:
        return by_panel({asker.client.spec.label: answer for asker, answer in zip(self.askers, answers, strict=True)})

    async def _run(self, criterion: Criterion, row: Row, transcript: Transcript) -> Decision:
        if (key := digest([criterion.grader, criterion.grader_options])) not in self._graders:
            self._graders[key] = grader_of(criterion)
            self._graders[key].sandbox = self.sandbox
        decision = await by_program(self._graders[key], row_for(criterion, row), transcript)
        decision.value = None if decision.value is None else min(max(decision.value, 0.0), 1.0)
        decision.events = decision.events or ([said.seq] if (said := transcript.last_said) else [])
        return decision


def _summed_up(criterion: Criterion, turns: list[Decision]) -> Decision:
    credits = [decision.value for decision in turns if decision.value is not None]
    if failed := next((decision for decision in turns if decision.value is None), None):
        return Decision(None, f"Turn at event {failed.turn}: {failed.reason}", criterion=failed.criterion)
    reason = f"Met in {credits.count(1)} of {plural(len(turns), 'turn')}."
    cited = [decision.turn for decision in turns]
    return Decision(over_turns(criterion, credits), reason, criterion=turns[0].criterion, events=cited)
