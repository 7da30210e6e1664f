"""The grader that reads what a task's tests gave. It runs nothing, so regrading needs no sandbox."""

from typing import NamedTuple

from evalhub.engine.core.errors import GradingError, InputError
from evalhub.engine.core.events import Transcript, is_tool_call
from evalhub.engine.core.scenario import Row
from evalhub.engine.core.task_reports import VerifierReport, verification_in
from evalhub.engine.core.text import plural
from evalhub.engine.grading.grader import Grader, Result
from evalhub.engine.tasks.reports import REWARD, main_reward
from evalhub.engine.tasks.spec import TASK
from evalhub.engine.tasks.stored import stored_task

NOT_VERIFIED = "No tests were run for this rollout. The verifier grader is for coding tasks that EvalHub ran."


class Steps(NamedTuple):
    total: int
    """0 if the task is not known, as for an imported trace."""
    is_mean: bool = True


class Verifier(Grader):
    """In a coding task, the reward that its tests gave."""

    needs_target = False

    def expect(self, row: Row) -> Steps:
        world = row.scenario.world
        if world and world.get("kind") == TASK:
            task = stored_task(world)
            return Steps(len(task.steps), task.reward == "mean")
        if world or row.scenario.target is not None:
            raise InputError("it is not a coding task, which the verifier grader needs.")
        return Steps(0)

    async def grade(self, expected: Steps, transcript: Transcript) -> Result:
        events = [each for each in transcript.events if "verification" in each.body and not is_tool_call(each)]
        reports = [report for each in events if (report := verification_in(each)) and report.rewards]
        if not reports or len(reports) < len(events):
            raise GradingError(NOT_VERIFIED)
        # A step that was skipped counts 0, so stopping early never raises the score.
        rewards = [report.rewards for report in reports] + [{}] * (expected.total - len(reports))
        counted = rewards if expected.is_mean else rewards[-1:]
        value = sum(map(main_reward, counted)) / len(counted)
        names = dict.fromkeys(name for each in counted for name in each if name != REWARD)
        metrics = {name: (sum(each.get(name, 0.0) for each in counted) / len(counted), 1.0) for name in names}
        reasons = list(map(_reason, reports))
        if skipped := len(rewards) - len(reports):
            reasons.append(f"{plural(skipped, 'later step')} did not run, and counted 0.")
        is_guarded = any(report.guards for report in reports)
        is_unfinished = any(report.fault for report in reports)
        mistake = "tests_unfinished" if is_unfinished else "guarded" if is_guarded else "tests_failed"
        details: dict[str, object] = {"in_place": True} if any(report.in_place for report in reports) else {}
        # Validation reads these from the verdict, and so need not load what the tests printed.
        for body in (each.body["verification"] for each in events):
            details |= {name: value for name, value in body.items() if name in ("sandbox", "stand_in", "hosts")}
        cited = [each.seq for each in events]
        return Result(value, " ".join(reasons), mistake * (value < 1), cited, details, metrics)


def _reason(report: VerifierReport) -> str:
    is_mean = len(report.rewards) > 1 and REWARD not in report.rewards
    return report.heading.removesuffix(".") + "." + " The score is the rewards' mean." * is_mean
