"""A summary and a comparison as labelled lines, which the command line and the Python API both show."""

from typing import TYPE_CHECKING

from evalhub import display
from evalhub.engine.core.text import plural, shorten
from evalhub.operations.base import DEFAULT_PROJECT
from evalhub.operations.run_labels import label_texts
from evalhub.operations.summaries import Summary

if TYPE_CHECKING:
    from evalhub.operations.comparisons import Comparison
    from evalhub.operations.inspection import TextPiece


def summary_lines(summary: Summary) -> list[tuple[str, str]]:
    score, tokens = summary.score, summary.tokens
    counts = [f"{summary.finished:,} of {summary.rollouts:,} finished", f"{summary.scored:,} scored"]
    counts += [
        plural(n, noun) for n, noun in ((summary.errors, "error"), (summary.grading_errors, "grading error")) if n
    ]
    lines = [
        ("Run", f"{summary.id}  {summary.name}"),
        ("Status", summary.status),
        ("Model", display.model_label(summary)),
        ("Grading", f"{summary.grading}  {summary.grader}" if summary.grading else display.DASH),
        ("Score", display.labelled_score(summary) + " (a trial on chosen rows)" * summary.trial),
        ("95% interval", f"{display.interval(score)}  over {display.scenarios_covered(summary)}"),
        ("Rollouts", ", ".join(counts)),
    ]
    if summary.protocol:
        lines.insert(3, ("Protocol", str(summary.protocol)))
    if summary.attempts:
        lines.insert(
            3, ("Strategy", f"{display.strategy_label(summary.model_dump())}. See: evalhub strategy {summary.id}")
        )
    if summary.project != DEFAULT_PROJECT:
        lines.insert(1, ("Project", summary.project))
    if summary.corrected:
        lines.insert(-1, ("Corrected", display.corrected(summary.corrected)))
    if len(summary.scores) > 1:
        lines += [(f"By {name}", display.with_interval(each)) for name, each in summary.scores.items()]
    if summary.unread is not None:
        lines.append(("Unread", f"{summary.unread:,} of {summary.scored:,} scored"))
    for label, key in (("pass@k", "pass_at_k"), ("pass^k", "pass_all_k")):
        if len(curve := getattr(summary, key) or {}) > 1:
            points = (f"{k}: {display.pass_rate(summary, key, k)}" for k in display.some_ks(curve))
            lines.append((label, "  ".join(points)))
    if summary.option_order:
        lines.append(("Order of options", display.option_order(summary.option_order)))
    if found := summary.capabilities:
        for each in found.each:
            size = plural(each.scenarios, "scenario")
            lines.append((each.name.capitalize(), f"{display.with_interval(each.score)}  over {size}"))
        label = f"Mean of {summary.covers.get('capabilities') or len(found.each)}"
        lines.append((label, display.with_interval(found.mean)))
    if summary.mistakes:
        lines.append(("Mistakes", ", ".join(f"{display.words(k)} {n:,}" for k, n in summary.mistakes.items())))
    parts = ", ".join(
        f"{display.words(name)} {n:,}{display.over(summary, f'tokens.{name}')}"
        for name, n in tokens
        if n and name != "total"
    )
    lines += [
        ("Tokens", display.count(tokens.total) + display.over(summary, "tokens") + f"  ({parts})" * bool(parts)),
        ("Cost", display.dollars(summary.cost_usd) + display.over(summary, "cost_usd")),
    ]
    if summary.judge_cost_usd is not None:
        label = "Extractor cost" if summary.extractor else "Judge cost"
        lines.append((label, display.dollars(summary.judge_cost_usd)))
    if summary.budget_usd:
        lines.append(("Spent", f"{display.dollars(summary.spent_usd)} of {display.dollars(summary.budget_usd)}"))
    about: dict[str, object] = {
        "Labels": " ".join(label_texts(summary.labels)),
        "Owner": summary.owner,
        "Commit": summary.git,
    }
    about |= {"Rerun of": summary.rerun_of and f"run {summary.rerun_of}", "Archived": "yes" * summary.archived}
    lines += [(label, str(value)) for label, value in about.items() if value]
    query = f"?grading={summary.grading}" if summary.grading else ""
    latency = display.seconds(summary.latency_s) + display.over(summary, "latency_s")
    lines += [("Mean latency", latency), ("Page", summary.url + query)]
    return lines + [("Warning", warning) for warning in summary.warnings]


def setup_lines(found: "Comparison") -> list[tuple[str, str]]:
    """What differs in two runs' set-up, a line for each setting."""
    lines: list[tuple[str, str]] = []
    for each in found.setup:
        before, after = _setting(each.base, each.base_words, "[-{}-]"), _setting(each.candidate, each.candidate_words)
        lines.append(("" if lines else "Set-up", f"{shorten(each.title, 80)}: {before} \u2192 {after}"))
    return lines + [("" if lines else "Set-up", found.setup_note or "")] * bool(found.setup_note)


def _setting(text: str | None, pieces: "list[TextPiece] | None", mark: str = "{{+{}+}}") -> str:
    """A setting on one line. Changed words are marked as `git diff --word-diff` does, and long stretches are cut."""
    if text is None:
        return "not set"
    marked = (mark.format(_ends(each.text, 100)) if each.changed else _ends(each.text, 30) for each in pieces or ())
    return ("".join(marked) or _ends(text, 200)).replace("\n", "\\n")


def _ends(text: str, length: int) -> str:
    return text if len(text) <= 2 * length else f"{text[:length]}\u2026{text[-length:]}"


def comparison_lines(found: "Comparison") -> list[tuple[str, str]]:
    sides = {"Base": found.base, "Candidate": found.candidate}
    lines, shares = setup_lines(found), found.scores_are_shares
    lines += [(role, f"{side.id}  {side.name}  {display.paired_mean(side)}") for role, side in sides.items()]
    method = f" ({found.test})" if found.test and not found.clusters else ""
    lines += [
        ("Pairs", f"{found.covers or display.count(found.pairs)}: {found.better:,} better, {found.worse:,} worse"),
        ("Difference", display.difference(found)),
        ("95% interval", display.gap_interval(found, shares)),
        ("Standard error", display.gap_size(found.clustered_stderr if found.clusters else found.stderr, shares)),
        ("Sign-flip test", display.paired_test(found) + method),
        ("Smallest detectable", display.gap_size(found.detectable, shares)),
    ]
    if found.clusters:
        error, test = display.gap_size(found.stderr, shares), display.p_value(found.p_value)
        lines.append((f"Without the {plural(found.clusters, 'cluster')}", f"standard error {error}, {test}"))
    return lines + [("Warning", warning) for warning in found.warnings]
