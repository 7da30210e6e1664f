"""A gate's check of an audit's findings. A run that has not been scanned or probed does not pass it."""

from evalhub.engine.core.text import plural
from evalhub.engine.stats.gate import ROUNDING, Outcome
from evalhub.examples import CUE_SCANNER, LOOKUP_SCANNER
from evalhub.operations.comparisons import GateRule
from runs.audit.findings import scanner_results
from runs.audit.probing import probe_of, probe_report, why_not_probed
from runs.audit.report import grader_findings
from runs.audit.scanners import scoring_rollouts
from runs.models import Grading, Run, Status

ANY, PROBES = "any", "probes"
NOT_PROBED = "The grader has not been probed (audit --yes)."


def gate_on_findings(run: Run, grading: Grading | None, request: GateRule) -> tuple[Outcome, str]:
    wanted, scanners = set(request.fail_on), list(scanner_results(run, grading))
    chosen = [
        each for each in scanners if wanted & {each.name, each.rubric} or (ANY in wanted and each.rubric != CUE_SCANNER)
    ]
    counts = {each.name: each.findings for each in chosen}
    doubts = []
    if not scanners:
        doubts.append(f"Run {run.pk} has not been audited: evalhub audit {run.pk}")
    elif unknown := wanted - {ANY, PROBES} - {name for each in scanners for name in (each.name, each.rubric)}:
        known = ", ".join(_quoted(each.name) for each in scanners)
        doubts.append(f"The scanner {_quoted(min(unknown))} has not been run. These have: {known}.")
    for each in chosen:
        size = scoring_rollouts(run).count() if each.rubric == LOOKUP_SCANNER else run.size
        if each.status != Status.COMPLETED or each.scanned < size * (1 - request.max_unscored) - ROUNDING:
            doubts.append(f"{_quoted(each.name)} has scanned {each.scanned:,} of {plural(size, 'rollout')}.")
    if PROBES in wanted or (ANY in wanted and grading and not why_not_probed(grading)):
        probing, probe = probe_report(grading), probe_of(grading)
        counts[PROBES] = len(list(grader_findings(run, probing)))
        if not (
            probe
            and probe.stage.status == Status.COMPLETED
            and (probing.cheats.tasks if probing.cheats else probing.probes)
        ):
            undone = "The cheats have not been tried (audit)." if probing.cheats else NOT_PROBED
            doubts.append((grading and why_not_probed(grading)) or undone)
        elif (failed := probe.scores.exclude(error="").count()) > probe.scores.count() * request.max_unscored:
            what = "Some cheats could not be tried" if probing.cheats else "Some probes got no verdict"
            doubts.append(f"{what}, on {plural(failed, 'scenario')}.")
    listed = ", ".join(f"{count:,} by {_quoted(name)}" for name, count in counts.items() if count)
    said = f"The audit has {plural(sum(counts.values()), 'finding')}" + (f": {listed}." if listed else ".")
    if sum(counts.values()) > request.max_findings:
        return Outcome.FAIL, said
    return (Outcome.INCONCLUSIVE, doubts[0]) if doubts else (Outcome.PASS, said)


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', "'"))
