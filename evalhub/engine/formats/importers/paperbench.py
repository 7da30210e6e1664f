"""A graded PaperBench tree: one rollout, with its rubric and a verdict on each leaf, and no transcript."""

from collections.abc import Iterator
from typing import Any

from evalhub.engine.core.criteria import leaves_of
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.core.text import as_text
from evalhub.engine.formats.importer import ImportedRollout, ImportedRun, ImportedScore, Importer
from evalhub.engine.formats.rubrics import published_rules, read_criteria
from evalhub.engine.formats.traces.file import TraceFile
from evalhub.engine.formats.traces.loose import number
from evalhub.engine.grading.decision import Decision
from evalhub.engine.grading.rubric import check_criteria, rubric_score, word_for

BENCHMARK, SCORER = "PaperBench", "replication score"


class PaperBench(Importer):
    label = BENCHMARK

    def detect(self, file: TraceFile) -> bool:
        return {"requirements", "sub_tasks", "score"} <= file.head.keys() or "graded_task_tree" in file.head

    def read(self, file: TraceFile) -> Iterator[ImportedRun | ImportedRollout]:
        run = ImportedRun(BENCHMARK, name=f"{BENCHMARK}, {file.stem}")
        trees = [record.get("graded_task_tree", record) for record in file.records()]
        if len(trees) == 1 and (claimed := number(trees[0].get("score"))) is not None:
            run.claimed_means[SCORER] = claimed
        for tree in trees:
            row = Row(file.stem.partition(".")[0], Scenario([]), rubric=read_criteria(tree))
            row.rules, nodes = published_rules([tree], ""), list(_nodes(tree))
            try:
                check_criteria(row.rubric, row.rules)
            except InputError as error:
                raise file.fault(str(error)) from None
            decisions = [_decision(nodes[index], index) for index in leaves_of(row.rubric)]
            credits = {each.criterion or 0: each.value for each in decisions if each.value is not None}
            if unscored := len(decisions) - len(credits):
                score = ImportedScore(None, f"No valid score on {unscored} leaves.", decisions=decisions)
            else:
                score = ImportedScore(rubric_score(row.rubric, credits), decisions=decisions)
            yield ImportedRollout(run, row, [BENCHMARK, tree["requirements"]], [], {SCORER: score})


def _nodes(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield node
    for member in node.get("sub_tasks") or ():
        yield from _nodes(member)


def _decision(leaf: dict[str, Any], index: int) -> Decision:
    value = number(leaf.get("score"))
    if value is None or not 0 <= value <= 1 or leaf.get("valid_score") is False:
        value = None
    label, source = "" if value is None else word_for(value), "model" if leaf.get("judge_metadata") else "person"
    return Decision(value, as_text(leaf.get("explanation")), label, source, index)
