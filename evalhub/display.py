"""Figures as people read them, on pages and in the terminal. Unknown is a dash, and small is never rounded to 0."""

import math
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from evalhub.engine.core.text import plural
from evalhub.operations.comparisons import ComparedRun, Comparison, Difference
from evalhub.operations.summaries import CorrectedScore, OptionOrder, Score, Summary

if TYPE_CHECKING:  # `evalhub run` starts sooner without these
    from evalhub.operations.analysis import RankedRun
    from evalhub.operations.audit_reports import AuditEstimate
    from evalhub.operations.curation import CriteriaReport
    from evalhub.operations.labels import CorrectedRate, LabelsImported

DASH = "\u2013"


def percent(share: float | None) -> str:
    if share is None:
        return DASH
    if not 0 <= share <= 1:  # a reward on a scale of its own
        return f"{share:.4g}"
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}"


def _starts_at_one(score: Score) -> bool:
    """Whether a score is at the foot of a scale such as 1 to 10, where a 1 is not 100%."""
    return score.low == 1 and (score.high or 0) > 1


def mean(score: Score) -> str:
    return f"{score.mean:.4g}" if _starts_at_one(score) else percent(score.mean)


def interval(score: Score) -> str:
    if score.low is None or score.high is None:
        return DASH
    is_share = 0 <= (score.mean or 0) <= 1 and not _starts_at_one(score)
    styles = [f".{digits}%" for digits in range(1, 8)] if is_share else [f".{digits}g" for digits in range(4, 12)]
    return " to ".join(_told_apart(score.low, score.high, styles))


def _told_apart(low: float, high: float, styles: list[str]) -> tuple[str, str]:
    """In the first style that shows them to differ, so that rounding never takes an interval's width away."""
    style = next((style for style in styles if format(low, style) != format(high, style)), styles[0])
    return format(low, style), format(high, style)


def scenarios_covered(summary: Summary) -> str:
    """What a run's score is over: "40 scenarios", or "40 of the suite's 1,319 scenarios"."""
    return str(summary.covers.get("score") or plural(summary.scored_scenarios, "scenario"))


def over(summary: "Summary | RankedRun", name: str) -> str:
    """Words to put after a figure that covers only a part. Empty for one that covers all."""
    return f" over {part}" if (part := summary.covers.get(name)) else ""


def pass_rate(summary: Summary, curve: str, k: str) -> str:
    """A point of `pass_at_k` or `pass_all_k`. It is only a bound where some scenario has fewer than k samples."""
    sign = "" if int(k) <= (summary.fewest_samples or 0) else "\u2265" if curve == "pass_at_k" else "\u2264"
    return sign + percent(getattr(summary, curve)[k])


def worst_score(report: "CriteriaReport", k: str) -> str:
    """A point of `worst_of_k`, which is an upper bound where some scenario has fewer than k samples."""
    return ("\u2264" if int(k) > report.fewest_samples else "") + percent(report.worst_of_k[k])


def corrected(score: CorrectedScore) -> str:
    if score.needed:
        return f"not known without labels on {plural(score.needed, 'more rollout')}, drawn at random"
    return f"{percent(score.mean)} ({interval(score)}), from {plural(score.labelled, 'labelled rollout')}"


def corrected_rate(rate: "CorrectedRate | None") -> str:
    if rate is None:
        return DASH
    if rate.needed:
        return f"needs {rate.needed:,} or more labels"
    return "the judge is no better than chance" if rate.mean is None else f"{percent(rate.mean)} ({interval(rate)})"


def labels_imported(found: "LabelsImported") -> str:
    blank = f" Left out: {plural(found.blank, 'row')} with no verdict." if found.blank else ""
    return f"Stored {plural(found.labels, 'label')}, {found.random:,} of them from a random sample.{blank}"


def points(share: float) -> str:
    """A part of a score, out of 100."""
    return "0" if share < 1e-12 else f"{share * 100:.{max(1, 1 - math.floor(math.log10(share * 100)))}f}"


def figure(value: float | None) -> str:
    return DASH if value is None else f"{value:.3g}"


def change(difference: float | None) -> str:
    """On the score's own scale, as --max-drop takes it."""
    return DASH if difference is None else f"{difference:+.3g}" if abs(difference) > 1e-12 else "0"


def _in_points(share: float, sign: str = "+") -> str:
    return (
        f"{share * 100:{sign}.1f}" if abs(share) >= 0.001 else f"{share * 100:{sign}.2g}" if abs(share) > 1e-12 else "0"
    )


def gap(difference: float | None, are_shares: bool) -> str:
    """A difference of scores: in points where they are shown as percentages, and otherwise on their own scale."""
    return f"{_in_points(difference)} points" if are_shares and difference is not None else change(difference)


def gap_size(size: float | None, are_shares: bool) -> str:
    """As `gap`, for what has no sign, such as a standard error."""
    return f"{_in_points(size, '')} points" if are_shares and size is not None else figure(size)


def gap_interval(found: Any, are_shares: bool) -> str:
    """As `gap`, for the interval of anything that has `low` and `high`."""
    if not are_shares or found.low is None or found.high is None:
        return change_interval(found.low, found.high)
    low, high = _in_points(found.low), _in_points(found.high)
    return (change_interval(found.low * 100, found.high * 100) if low == high else f"{low} to {high}") + " points"


def limit(size: float, are_shares: bool) -> str:
    """A margin that the user set, such as the largest drop, with all its digits."""
    return f"{size * 100:g} point{'s' * (size != 0.01)}" if are_shares else f"{size:g}"


def on_scale(score: float | None, are_shares: bool) -> str:
    return percent(score) if are_shares else figure(score)


def difference(comparison: Comparison) -> str:
    return gap(comparison.difference, comparison.scores_are_shares)


def ties(entry: "RankedRun", most: int = 12) -> str:
    """The runs that a run cannot be told apart from. A dagger marks those of `ties_by_correction`."""
    shown = (f"{other}{'†' * (other in entry.tied_by_correction)}" for other in entry.tied_with[:most])
    return ", ".join(shown) + f" and {len(entry.tied_with) - most} more" * (len(entry.tied_with) > most)


def ties_by_correction(tests: int) -> str:
    return (
        f"A test of this pair alone finds a difference. The ranks test all {tests:,} pairs, "
        "so they ask more of each (Holm's correction)."
    )


def change_interval(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return DASH
    ends = change(low), change(high)
    return " to ".join(_told_apart(low, high, [f"+.{n}g" for n in range(4, 12)]) if ends[0] == ends[1] else ends)


def paired_mean(side: ComparedRun) -> str:
    """One run's mean in a comparison, and the score of the whole run where that is another."""
    if (shown := percent(side.mean)) == (whole := percent(side.run_mean)):
        return shown
    return f"{shown} on the pairs (the run scores {whole} over {plural(side.scored_scenarios, 'scenario')})"


def paired_test(comparison: Difference) -> str:
    """The p-value that goes with the interval."""
    by_cluster = comparison.clustered_p_value
    return p_value(comparison.p_value) if by_cluster is None else f"{p_value(by_cluster)} by cluster"


def p_value(p: float | None) -> str:
    return DASH if p is None else "p < 0.0001" if p < 0.0001 else f"p = {p:.3g}"


def dollars(amount: float | None) -> str:
    if amount is None:
        return DASH
    if amount == 0:
        return "$0"
    return f"${amount:,.{max(2, 1 - math.floor(math.log10(amount)))}f}"


def seconds(duration: float | None) -> str:
    if duration is None:
        return DASH
    if duration < 0.001:
        return "<1 ms"
    if duration < 0.9995:
        return f"{duration * 1000:.0f} ms"
    if duration < 59.95:
        return f"{duration:.1f} s"
    minutes, rest = divmod(round(duration), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def count(number: float | None) -> str:
    return DASH if number is None else f"{number:,.0f}"


def words(name: str) -> str:
    return name.replace("_", " ")


def some_ks(curve: Mapping[str, float]) -> list[str]:
    """Every k of a short pass@k curve, and the powers of two and the last of a long one."""
    return [k for k in curve if len(curve) <= 8 or int(k).bit_count() == 1 or int(k) == len(curve)]


MEASURES = {"tokens": count, "cost": dollars, "latency": seconds}


def clock_time(value: float | None) -> str:
    """On a simulated clock, where the verifier's findings count in seconds too."""
    return DASH if value is None else f"{round(value, 1):,} s".replace(".0 s", " s")


def time_window(edges: list[float | None] | None) -> str:
    first, last = edges or (None, None)
    if first is None or last is None:
        return f"by {clock_time(last)}" if last is not None else "" if first is None else f"from {clock_time(first)}"
    return f"{clock_time(max(first, 0))} to {clock_time(last)}"


def strategy_name(settings: dict[str, Any]) -> str:
    """From a run's settings: "best-of:self"."""
    way = settings.get("strategy_options", {}).get("by")
    return str(settings.get("strategy", "single")) + (f":{way}" if way else "")


def strategy_label(settings: dict[str, Any]) -> str:
    return strategy_name(settings) + (f" with {size} attempts" if (size := settings.get("attempts")) else "")


def agent_label(agent: str) -> str:
    """A short name for the user's agent: its function, or its program and script without their folders and options."""
    program, _, rest = agent.removeprefix("python:").strip().partition(" ")
    script = re.search(r"(?<=^-m )[\w.]+(?: |$)|[\w.-]+\.(?:py|[mc]?js|ts|sh|rb|pl)\b(?::\w+)?", rest)
    name = f"{program.rpartition('/')[2]} {script[0] if script else ''}".strip("'\" ")
    return (script[0] if script and ":" in script[0] else name)[:60]


def model_label(run: "Summary") -> str:
    return f"{run.model} in {run.agent}" if run.agent else run.model


def labelled_score(summary: "Summary | RankedRun") -> str:
    return percent(summary.score.mean) + " (reference-free)" * bool(summary.reference_free)


def signed(value: float | None) -> str:
    return DASH if value is None else f"{value:+.2f}".replace("+0.00", "0").replace("-0.00", "0")


def estimated(estimate: "AuditEstimate") -> str:
    cost = "at a price that is not known" if estimate.cost_usd is None else f"for about {dollars(estimate.cost_usd)}"
    calls = f"{plural(estimate.calls, 'call')} to a judge, of about {count(estimate.tokens)} tokens in all, {cost}"
    if not estimate.cheat_rollouts:
        return calls
    minutes = max(round((estimate.cheat_seconds or 0) / 60), 1)
    time = f", in roughly {plural(minutes, 'minute')}" * bool(estimate.cheat_seconds)
    cheats = f"about {plural(estimate.cheat_rollouts, 'rollout')} of scripted cheats in sandboxes{time}"
    return f"{calls}, and {cheats}" if estimate.calls else cheats


def with_interval(score: Score) -> str:
    return mean(score) + ("" if score.low is None else f" ({interval(score)})")


def option_order(found: OptionOrder) -> str:
    letters = ", ".join(f"{letter} {percent(score.mean)}" for letter, score in found.by_position.items())
    said = f"{points(found.spread)} points between the right option's letters ({letters})"
    return said + (
        f"; the order changed the score of {with_interval(found.changed)} of questions" if found.changed else ""
    )


def thread_name(thread: object) -> str:
    """What to call a model call that an outside agent made apart from its main conversation."""
    return "side call" if thread == "side" else str(thread)[:40]


def code_span(text: str, in_table: bool = True) -> str:
    """Users' text goes in a code span, the one place where a pull request acts on no markup, link or @mention."""
    line = " ".join(text.replace("`", "'").split())
    return "`{}`".format(line.replace("\\|", "\\ |").replace("|", "\\|") if in_table else line)
