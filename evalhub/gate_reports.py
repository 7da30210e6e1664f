"""Writes a gate's verdict as JUnit XML or Markdown, for CI systems."""

import re
from xml.etree import ElementTree

from evalhub import display
from evalhub.display import code_span, model_label
from evalhub.engine.stats.paired import LEVEL
from evalhub.operations.comparisons import GateVerdict

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_SIGNS = {"pass": "✅", "fail": "❌", "inconclusive": "❔"}
# Unanswered is an error and not a skip, which CI systems would show as green.
_ELEMENTS = {"fail": "failure", "inconclusive": "error"}


def rule_of(verdict: GateVerdict) -> str:
    rule, parts = verdict.rule, []
    if rule.min_score is not None:
        parts.append(f"mean score at least {rule.min_score:g}")
    if rule.baseline is not None:
        parts.append("no regression" if rule.max_drop is None else f"a drop of at most {rule.max_drop:g}")
    if rule.fail_on:
        parts.append(f"at most {rule.max_findings:,} findings" if rule.max_findings else "no findings")
    return ", and ".join(parts)


def junit(verdict: GateVerdict) -> str:
    element = _ELEMENTS.get(verdict.outcome)
    counts = {"tests": "1", "failures": str(int(element == "failure")), "errors": str(int(element == "error"))}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name="EvalHub", skipped="0")
    case = ElementTree.SubElement(suite, "testcase", classname=verdict.run.name, name=rule_of(verdict))
    if element:
        ElementTree.SubElement(case, element, message=verdict.reason, type=verdict.outcome).text = verdict.reason
    ElementTree.SubElement(case, "system-out").text = "\n".join([verdict.reason, *verdict.warnings])
    ElementTree.indent(root)
    text = ElementTree.tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="utf-8"?>\n{_NOT_XML.sub(chr(0xFFFD), text)}\n'


def markdown(verdict: GateVerdict, address: str = "") -> str:
    """A summary for a pull request. With the dashboard's `address`, its runs are links."""
    lines = [f"### {_SIGNS[verdict.outcome]} EvalHub gate: {verdict.outcome}", ""]
    lines += [f"Rule: {rule_of(verdict)}. {_plain(verdict.reason)}", ""]
    lines += _table("", "Run", "Model", "Score", "95% interval", "Scored", "Cost")
    for role, summary in (("Baseline", verdict.baseline), ("Candidate", verdict.run)):
        if summary:
            run = f"[{summary.id}]({address}{summary.url})" if address else summary.id
            lines.append(
                _row(
                    *(role, f"{run} {code_span(summary.name)}", code_span(model_label(summary))),
                    display.percent(summary.score.mean) + display.over(summary, "score"),
                    display.interval(summary.score),
                    f"{summary.scored:,} of {summary.rollouts:,}",
                    display.dollars(summary.cost_usd) + display.over(summary, "cost_usd"),
                )
            )
    if (comparison := verdict.comparison) and comparison.pairs:
        same = comparison.pairs - comparison.better - comparison.worse
        lines += ["", f"Scenarios: {comparison.better:,} better, {comparison.worse:,} worse, {same:,} the same."]
        if comparison.covers:
            base, candidate = (display.percent(side.mean) for side in (comparison.base, comparison.candidate))
            lines[-1] += f" On these, the baseline scores {base} and the candidate {candidate}."
        if moved := [each for each in comparison.slices if each.adjusted_p_value < LEVEL]:
            lines += ["", *_table("Tag that moved", "Scenarios", "Difference", "Holm-adjusted")]
            lines += [
                _row(
                    code_span(s.tag),
                    s.pairs,
                    display.gap(s.difference, comparison.scores_are_shares),
                    display.p_value(s.adjusted_p_value),
                )
                for s in moved
            ]
    if verdict.warnings:
        lines += ["", *(f"- {code_span(warning, in_table=False)}" for warning in verdict.warnings)]
    return "\n".join(lines) + "\n"


def _table(*headers: str) -> list[str]:
    return [_row(*headers), _row(*["---"] * len(headers))]


def _row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def _plain(text: str) -> str:
    """A reason made safe for Markdown. What stands in quotes is a scanner's name, and so the user's text."""
    parts = text.split('"')
    return "".join(
        code_span(part, in_table=False) if n % 2 else part.replace("<", "&lt;") for n, part in enumerate(parts)
    )
