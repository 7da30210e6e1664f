"""A run's summary, for people."""

from evalhub import display
from evalhub.cli.output import DONE, UNFINISHED, print_table, result
from evalhub.client.progress import say
from evalhub.engine.core.text import plural
from evalhub.engine.providers.spend import BUDGET_STOP
from evalhub.operations.summaries import Summary


def print_summary(summary: Summary) -> None:
    result(summary, lambda: print_summary_table(summary))


def print_summary_table(summary: Summary) -> None:
    print_table(None, _lines(summary))


def print_runs(summaries: list[Summary], warnings: bool = False) -> None:
    if summaries:
        headers = ("Run", "Name", "Status", "Finished", "Score", "95% interval", "Errors", "Cost", "Latency")
        print_table(headers, map(_cells, summaries))
    if any(summary.covers.keys() & {"cost_usd", "latency_s"} for summary in summaries):
        print("* Over a part of the run. To see which: evalhub show RUN")
    for summary in summaries if warnings else ():
        for warning in summary.warnings:
            say(f"Run {summary.id}: {warning}")


def _cells(summary: Summary) -> list[object]:
    return [
        *(summary.id, summary.name, summary.status, f"{summary.finished:,}/{summary.rollouts:,}"),
        *(display.labelled_score(summary) + display.over(summary, "score"), display.interval(summary.score)),
        summary.errors + summary.grading_errors,
        display.dollars(summary.cost_usd) + "*" * ("cost_usd" in summary.covers),
        display.seconds(summary.latency_s) + "*" * ("latency_s" in summary.covers),
    ]


def finish(summary: Summary, grading_id: int | None) -> int:
    """Print the summary of work that was waited for, and return the exit status."""
    print_summary(summary)
    resume = f"evalhub resume {summary.id}" + (f" --grading {grading_id}" if grading_id else "")
    if summary.status == "completed":
        if summary.grading_errors or (summary.errors and not summary.imported_from):
            say(f"To repeat what ended in an error: {resume} --retry-errors")
        return DONE
    flags = " --retry-errors" if summary.status == "failed" else ""
    if (summary.reason or "").startswith(BUDGET_STOP):
        flags = " --budget USD"
    say(f"Run {summary.id} is {summary.status}. {summary.reason or ''}".rstrip())
    if not summary.imported_from or summary.status == "paused":
        say(f"To carry on: {resume}{flags}")
    return UNFINISHED


def _lines(summary: Summary) -> list[tuple[str, str]]:
    score, tokens = summary.score, summary.tokens
    counts = [f"{summary.finished:,} of {summary.rollouts:,} finished", f"{summary.scored:,} scored"]
    counts += [
        plural(n, noun) for n, noun in ((summary.errors, "error"), (summary.grading_errors, "grading error")) if n
    ]
    lines = [
        ("Run", f"{summary.id}  {summary.name}"),
        ("Status", summary.status),
        ("Model", summary.model),
        ("Grading", f"{summary.grading}  {summary.grader}" if summary.grading else display.DASH),
        ("Score", display.labelled_score(summary)),
        ("95% interval", f"{display.interval(score)}  over {display.scenarios_covered(summary)}"),
        ("Rollouts", ", ".join(counts)),
    ]
    if summary.attempts:
        lines.insert(
            3, ("Strategy", f"{display.strategy_label(summary.model_dump())}. See: evalhub strategy {summary.id}")
        )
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
    query = f"?grading={summary.grading}" if summary.grading else ""
    latency = display.seconds(summary.latency_s) + display.over(summary, "latency_s")
    lines += [("Mean latency", latency), ("Page", summary.url + query)]
    return lines + [("Warning", warning) for warning in summary.warnings]
