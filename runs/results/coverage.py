"""Which of a summary's figures cover only a part of the run or of its suite, and what part."""

from typing import Any

from evalhub.engine.core.text import plural
from runs.models import Run
from runs.models.settings import protocol_of


def whole_size(run: Run) -> tuple[int, int]:
    """The scenarios of the run's whole suite, and the rollouts that it should have. An import's source may say more."""
    claimed = [(run.source or {}).get(name) for name in ("scenarios", "rollouts")]
    scenarios, rollouts = (each if isinstance(each, int) else 0 for each in claimed)
    if protocol := protocol_of(run):
        scenarios = protocol.questions * protocol.orders
    return max(run.suite.size, run.scenarios, scenarios), max(run.size, rollouts)


def covers(run: Run, figures: dict[str, Any]) -> dict[str, str]:
    """For each figure that covers only a part, by its name, that part as words that can follow "over"."""
    counts, (_, rollouts), found = figures["counts"], whole_size(run), {}
    if part := score_part(run, figures["scored_scenarios"], figures["scored"]):
        found["score"] = part
    behind = {
        "cost_usd": figures["finished"] if figures["cost_usd"] is not None else 0,
        "tokens": figures["finished"] if figures["tokens"]["total"] is not None else 0,
        "tokens.reasoning": counts["reasoning"] if figures["tokens"]["reasoning"] is not None else 0,
        "latency_s": counts["timed"],
        "each": counts["measured"],
    }
    if (run.source or {}).get("tokens"):  # the source's own total, which is for the whole
        del behind["tokens"], behind["tokens.reasoning"]
    found |= {name: _part(count, rollouts, "rollout") for name, count in behind.items() if 0 < count < rollouts}
    if cached := figures["cached_calls"]:
        calls = max(figures["model_calls"] or 0, cached)
        paid = f"the {_part(calls - cached, calls, 'call')} that were not cached"
        for name in filter(behind.get, ("cost_usd", "tokens")):
            found[name] = f"{paid}, in {found[name]}" if name in found else paid
    if (capabilities := figures["capabilities"]) and capabilities["missing"]:
        scored = len(capabilities["each"])
        found["capabilities"] = f"{scored:,} of {scored + len(capabilities['missing']):,} capabilities"
    return found


def score_part(run: Run, scenarios: int, rollouts: int) -> str | None:
    """What a mean over this many of the run's scenarios and rollouts covers. None if that is everything, or nothing."""
    if not rollouts:
        return None
    all_scenarios, all_rollouts = whole_size(run)
    whose = "source" if run.source and all_scenarios > max(run.suite.size, run.scenarios) else "suite"
    part = f"{scenarios:,} of the {whose}'s {plural(all_scenarios, 'scenario')}" if scenarios < all_scenarios else None
    if run.is_trial:
        part = part.replace(" of ", " chosen of ", 1) if part else plural(scenarios, "chosen scenario")
    # With one sample each, the count of scenarios has said it already.
    if rollouts >= all_rollouts or all_rollouts == run.scenarios:
        return part
    return f"{part or plural(scenarios, 'scenario')} ({_part(rollouts, all_rollouts, 'rollout')})"


def _part(count: int, whole: int, noun: str) -> str:
    return f"{count:,} of {plural(whole, noun)}"
