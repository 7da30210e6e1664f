"""Decides whether a run passes a gate, and gives the reason in words."""

from django.conf import settings

from evalhub import display
from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import plural
from evalhub.engine.stats.gate import ROUNDING, Outcome, decide, scenarios_needed
from evalhub.engine.stats.paired import Paired
from evalhub.gate_reports import junit, markdown
from evalhub.operations.base import Download
from evalhub.operations.comparisons import Comparison, GateRule, GateRun, GateVerdict
from evalhub.operations.summaries import Summary
from runs.analysis.comparison import compare
from runs.analysis.pairing import Side, sides
from runs.audit.gating import gate_on_findings
from runs.jobs import deliveries
from runs.jobs.caller import Caller
from runs.models import Status
from runs.results.coverage import whole_size
from runs.results.lookup import find_run

UNSCORED_FLAG = " (--max-unscored)"
PROTOCOLS_FLAG = " (to gate on it even so: --across-protocols)"


def gate_run(request: GateRun, caller: Caller) -> GateVerdict | Download:
    verdict = gate(request)
    if verdict.outcome == Outcome.FAIL.value:
        _record_failure(verdict)
    if request.format == "junit":
        return Download([junit(verdict).encode()], "application/xml")
    if request.format == "markdown":
        return Download([markdown(verdict, settings.PUBLIC_URL).encode()], "text/markdown")
    return verdict


def _record_failure(verdict: GateVerdict) -> None:
    """Tell the run's webhooks, once for each rule and result. They learn nothing of another, private project."""
    run, baseline = find_run(verdict.run.id), verdict.baseline and find_run(verdict.baseline.id)
    rule, reason = verdict.rule.model_dump(mode="json"), verdict.reason
    once = [rule, reason, verdict.run.grading]
    if baseline and baseline.project_id != run.project_id and baseline.project.is_private:
        rule, reason = rule | {"baseline": None}, "Its baseline is in a private project."
    deliveries.record("gate.failed", run, "failed its gate", verdict.run.grading, once, reason=reason, rule=rule)


def gate(request: GateRun) -> GateVerdict:
    run = find_run(request.run)
    *baseline, candidate = sides([find_run(request.baseline), run] if request.baseline else [run], request.grading)
    comparison, result = compare(baseline[0], candidate) if baseline else (None, Paired(0))
    more, drop = None, request.max_drop or 0
    is_share = comparison and comparison.pairs and comparison.scores_are_shares
    if is_share and drop > 1:
        raise InputError(f"Scores from 0 to 1 cannot drop by {drop:g}. For {drop:g} points, write {drop / 100:g}.")
    warnings = comparison.warnings if comparison else candidate.summary.warnings
    if is_share and drop == 1:
        warnings.append("No drop can be more than 1, so this gate cannot fail on the score. One point is 0.01.")
    is_on_score = comparison is not None or request.min_score is not None
    doubts = (_doubt(side, request.max_unscored, is_on_score) for side in (candidate, *baseline))
    if doubt := next(filter(None, doubts), ""):
        outcome, reason = Outcome.INCONCLUSIVE, doubt
    elif comparison and comparison.protocol_differences and not request.across_protocols:
        outcome = Outcome.INCONCLUSIVE
        reason = f"The runs' protocols differ in {' and '.join(comparison.protocol_differences)}{PROTOCOLS_FLAG}."
    elif request.min_score is not None:
        outcome, reason = _against_a_score(candidate.summary, request.min_score)
    elif comparison is None:
        outcome, reason = Outcome.PASS, ""
    else:
        outcome = decide(result, request.max_drop)
        if outcome == Outcome.INCONCLUSIVE and request.max_drop is not None:
            more = scenarios_needed(result, request.max_drop)
        reason = _explain(result, comparison, outcome, request.max_drop, more)
    if request.fail_on:
        audited, said = gate_on_findings(run, candidate.grading, request)
        outcome = min(outcome, audited, key=(Outcome.FAIL, Outcome.INCONCLUSIVE, Outcome.PASS).index)
        if not is_on_score and (whole := candidate.summary.suite_scenarios) > run.scenarios:
            said += f" The run has {run.scenarios:,} of the suite's {plural(whole, 'scenario')}."
        reason = f"{reason} {said}".strip()
    return GateVerdict(
        outcome=outcome.value,
        reason=reason,
        more_scenarios=more,
        rule=request.part(GateRule),
        run=candidate.summary,
        baseline=baseline[0].summary if baseline else None,
        comparison=comparison,
        warnings=warnings,
    )


def _doubt(side: Side, max_unscored: float, is_on_score: bool) -> str:
    """Why a run cannot be gated, or "" if it can."""
    summary, (_, rollouts) = side.summary, whole_size(side.run)
    name, unscored = f"Run {summary.id}", rollouts - summary.scored
    if summary.trial:
        return f"{name} is a trial on chosen rows, so its score is not the suite's. Run it on all rows first."
    if summary.status != Status.COMPLETED:
        return f"{name} is {summary.status}, and only a completed run is gated."
    if not is_on_score:
        return ""
    if not summary.scored:
        return f"{name} has no scores."
    if (share := unscored / rollouts) > max_unscored + ROUNDING:
        return (
            f"{name} has {unscored:,} of {plural(rollouts, 'rollout')} unscored ({display.percent(share)}), "
            f"and at most {display.percent(max_unscored)} may be{UNSCORED_FLAG}."
        )
    return ""


def _against_a_score(summary: Summary, least: float) -> tuple[Outcome, str]:
    score = summary.score
    assert score.mean is not None
    passes = score.mean >= least - ROUNDING
    over = f" over {part}" if (part := summary.covers.get("score")) else ""
    is_share = all(0 <= (each or 0) <= 1 for each in (score.mean, score.high, least))
    mean, limit = (f"{each * 100:.6g}%" if is_share else f"{each:.6g}" for each in (score.mean, least))
    reason = f"The mean score{over}, {mean}, is {'at least' if passes else 'below'} {limit}."
    if score.low is not None and score.high is not None and score.low < least < score.high:
        reason += f" Its 95% interval, {display.interval(score)}, lies on both sides of that."
    return Outcome.PASS if passes else Outcome.FAIL, reason


def _explain(result: Paired, comparison: Comparison, outcome: Outcome, max_drop: float | None, more: int | None) -> str:
    if result.difference is None:
        return "The runs have no scored scenario in common."
    part, shares = comparison.covers, comparison.scores_are_shares
    most = display.limit(max_drop or 0, shares)
    interval = "" if result.low is None else f"95% interval {display.gap_interval(comparison, shares)}, "
    found = (
        f"The difference is {display.gap(result.difference, shares)} over {part or plural(result.pairs, 'scenario')} "
        f"({interval}{display.p_value(result.decisive_p_value)}{' by cluster' * bool(result.clusters)})."
    )
    if max_drop is None and outcome == Outcome.INCONCLUSIVE:
        return f"A drop shows by scenario, but not with the {result.clusters:,} clusters as the units. {found}"
    if max_drop is None and outcome == Outcome.FAIL:
        return f"A regression. {found}"
    if max_drop is None:
        if not result.detectable:
            return f"No regression. {found} The sample is too small or too uniform to say what drop it could have seen."
        smallest = display.gap_size(result.detectable, shares)
        return f"No regression. {found} The smallest drop that this sample could detect is {smallest}."
    if outcome == Outcome.INCONCLUSIVE:
        advice = f"About {more:,} more scenarios would settle it." if more else "More scenarios may not settle it soon."
        return f"A drop of more than {most} is neither shown nor ruled out. {found} {advice}"
    if outcome == Outcome.PASS:
        return f"Any drop is at most {most}. {found}"
    is_certain = result.high is not None and result.high < -max_drop
    return f"A regression{' of' if is_certain else ', estimated at'} more than {most}. {found}"
