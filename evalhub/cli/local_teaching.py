"""Exports, rewards and training on this machine."""

from evalhub.cli.hub import Document, SuitePath
from evalhub.cli.local import LocalHub, stored_rubric, storing
from evalhub.cli.teaching import Rubric, Teaching
from evalhub.engine.grading.grader import graders
from evalhub.operations import training as requests
from runs.jobs.caller import Caller
from runs.jobs.processes import this_process
from runs.jobs.recovery import sweep
from runs.models import Training
from runs.results.lookup import find_run
from runs.results.rollouts import find_rollout
from runs.training import jobs
from runs.training.credit import credit_of
from runs.training.evaluation import start_evaluation
from runs.training.rewarding import rewards_for
from runs.training.signal import signal_report


class LocalTeaching(LocalHub, Teaching):
    def signal(self, run: str, fields: Document) -> Document:
        return signal_report(find_run(run), requests.SignalQuery.parse(fields))

    def credit(self, rollout: int, fields: Document) -> Document:
        return credit_of(find_rollout(rollout), requests.CreditQuery.parse(fields))

    def rewards(self, rubric: Rubric, fields: Document) -> Document:
        request = requests.RewardRequest.parse(fields | {"rubric": stored_rubric(rubric)})
        return rewards_for(request, Caller(owner=this_process()))

    def stored_rubric(self, rubric: Rubric) -> str:
        return stored_rubric(rubric)

    def start_training(self, suite: str | SuitePath, rubric: Rubric, fields: Document) -> Document:
        from runs.training.starting import create_training

        names = [fields.get("grader"), *(part["name"] for part in fields.get("rewards", ()))]
        caller = self._working_caller(_runs_code(names))
        with storing(suite, rubric) as stored:
            return self.training(create_training(requests.NewTraining.parse(fields | stored), caller).pk)

    def trainings(self) -> list[Document]:
        from runs.training.reports import training_fields

        sweep()
        return list(map(training_fields, jobs.all_trainings()))

    def training(self, training: int) -> Document:
        from runs.training.reports import training_report

        sweep()
        return training_report(jobs.find_training(training))

    def cancel_training(self, training: int) -> Document:
        jobs.cancel_training(jobs.find_training(training), Caller())
        return self.training(training)

    def resume_training(self, training: int, fields: Document) -> Document:
        found, budget = jobs.find_training(training), requests.TrainingResumption.parse(fields).budget
        jobs.resume_training(found, budget, self._caller_for(found))
        return self.training(training)

    def evaluate_training(self, training: int, fields: Document) -> Document:
        found = jobs.find_training(training)
        start_evaluation(found, requests.NewEvaluation.parse(fields), self._caller_for(found))
        return self.training(training)

    def delete_training(self, training: int) -> None:
        jobs.delete_training(jobs.find_training(training), Caller())

    def _caller_for(self, training: Training) -> Caller:
        return self._working_caller(_runs_code([part["grader"] for part in training.parts]))


def _runs_code(names: list[str | None]) -> bool:
    return any(graders.get(name).runs_code for name in names if name and name in graders.names())
