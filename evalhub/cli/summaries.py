"""A run's summary, for people."""

from evalhub.cli.output import DONE, UNFINISHED, print_table, result, say
from evalhub.engine.core.text import plural
from runs import display
from runs.models import Status
from runs.queries.summary import Summary


def print_summary(summary: Summary) -> None:
    result(summary, lambda: print_table(None, _lines(summary)))


def print_runs(summaries: list[Summary], warnings: bool = False) -> None:
    if summaries:
        headers = ("Run", "Name", "Status", "Finished", "Score", "95% interval", "Errors", "Cost", "Latency")
        print_table(headers, map(_cells, summaries))
    for summary in summaries if warnings else ():
        for warning in summary["warnings"]:
            say(f"Run {summary['id']}: {warning}")


def _cells(summary: Summary) -> list[object]:
    return [
        *(summary["id"], summary["name"], summary["status"], f"{summary['finished']:,}/{summary['rollouts']:,}"),
        *(display.labelled_score(summary), display.interval(summary["score"])),
        summary["errors"] + summary["grading_errors"],
        *(display.dollars(summary["cost_usd"]), display.seconds(summary["latency_s"])),
    ]


def finish(summary: Summary, grading_id: int | None) -> int:
    """Print the summary of work that was waited for, and return the exit status."""
    print_summary(summary)
    resume = f"evalhub resume {summary['id']}" + (f" --grading {grading_id}" if grading_id else "")
    if summary["status"] == Status.COMPLETED:
        if summary["grading_errors"] or (summary["errors"] and not summary["imported_from"]):
            say(f"To repeat what ended in an error: {resume} --retry-errors")
        return DONE
    flags = " --retry-errors" if summary["status"] == Status.FAILED else ""
    if summary["budget_usd"] and (summary["spent_usd"] or 0) >= summary["budget_usd"] * (1 - 1e-9):
        flags = " --budget USD"
    say(f"Run {summary['id']} is {summary['status']}. {summary['reason'] or ''}".rstrip())
    if not summary["imported_from"] or summary["status"] == Status.PAUSED:
        say(f"To carry on: {resume}{flags}")
    return UNFINISHED


def _lines(summary: Summary) -> list[tuple[str, str]]:
    score, tokens = summary["score"], summary["tokens"]
    counts = [f"{summary['finished']:,} of {summary['rollouts']:,} finished", f"{summary['scored']:,} scored"]
    counts += [plural(summary[key], key[:-1].replace("_", " ")) for key in ("errors", "grading_errors") if summary[key]]
    lines = [
        ("Run", f"{summary['id']}  {summary['name']}"),
        ("Status", summary["status"]),
        ("Model", summary["model"]),
        ("Grading", f"{summary['grading']}  {summary['grader']}" if summary["grading"] else display.DASH),
        ("Score", display.labelled_score(summary)),
        ("95% interval", f"{display.interval(score)}  over {plural(summary['scored_scenarios'], 'scenario')}"),
        ("Rollouts", ", ".join(counts)),
    ]
    if summary["attempts"]:
        lines.insert(3, ("Strategy", f"{display.strategy_label(summary)}. See: evalhub strategy {summary['id']}"))
    if summary["corrected"]:
        lines.insert(-1, ("Corrected", display.corrected(summary["corrected"])))
    for label, key in (("pass@k", "pass_at_k"), ("pass^k", "pass_all_k")):
        if len(curve := summary[key] or {}) > 1:
            lines.append((label, "  ".join(f"{k}: {display.percent(curve[k])}" for k in display.some_ks(curve))))
    if found := summary["capabilities"]:
        scores = [(each["name"].capitalize(), each["score"]) for each in found["each"]]
        scores.append((f"Mean of {len(scores)}", found["mean"]))
        lines += [(name, f"{display.percent(each['mean'])}  ({display.interval(each)})") for name, each in scores]
    if summary["mistakes"]:
        lines.append(("Mistakes", ", ".join(f"{display.words(k)} {n:,}" for k, n in summary["mistakes"].items())))
    parts = ", ".join(f"{display.words(name)} {n:,}" for name, n in tokens.items() if n and name != "total")
    lines += [
        ("Tokens", display.count(tokens["total"]) + (f"  ({parts})" if parts else "")),
        ("Cost", display.dollars(summary["cost_usd"])),
    ]
    if summary["judge_cost_usd"] is not None:
        lines.append(("Judge cost", display.dollars(summary["judge_cost_usd"])))
    query = f"?grading={summary['grading']}" if summary["grading"] else ""
    lines += [("Mean latency", display.seconds(summary["latency_s"])), ("Page", summary["url"] + query)]
    return lines + [("Warning", warning) for warning in summary["warnings"]]
