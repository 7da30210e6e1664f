"""Training jobs, and rewards for remote trainers."""

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.accounts.models import Role
from evalhub.api import training_shapes as shapes
from evalhub.api.access import caller_of
from evalhub.api.base import Resource
from evalhub.operations import training as requests
from runs.jobs.recovery import sweep
from runs.training import jobs
from runs.training.evaluation import start_evaluation
from runs.training.reports import training_fields, training_report
from runs.training.rewarding import rewards_for
from runs.training.starting import create_training


def _report(training_id: int | str, status: int = 200) -> Response:
    return Response(training_report(jobs.find_training(int(training_id))), status)


class Trainings(Resource):
    queryset = jobs.all_trainings()
    order = "-id"
    write_role = Role.RESEARCHER

    @extend_schema(responses=shapes.TrainingSummary)
    def list(self, request: Request) -> Response:
        """Newest first."""
        sweep()
        return self.get_paginated_response(
            list(map(training_fields, self.paginate_queryset(self.get_queryset()) or []))
        )

    @extend_schema(responses=shapes.TrainingReport)
    def retrieve(self, request: Request, pk: str) -> Response:
        """With its curves, and its checkpoints' evaluations."""
        return _report(pk)

    @extend_schema(request=requests.NewTraining, responses={201: shapes.TrainingReport})
    def create(self, request: Request) -> Response:
        """Queue a training job for a worker on the gpu queue."""
        return _report(create_training(requests.NewTraining.parse(self.body), caller_of(request)).pk, 201)

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: str) -> Response:
        """With its steps and checkpoints. Researchers may delete their own, and admins any."""
        jobs.delete_training(jobs.find_training(int(pk)), caller_of(request))
        return Response(status=204)

    @extend_schema(request=None, responses=shapes.TrainingReport)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        jobs.cancel_training(jobs.find_training(int(pk)), caller_of(request))
        return _report(pk)

    @extend_schema(request=requests.TrainingResumption, responses=shapes.TrainingReport)
    @action(["post"], detail=True)
    def resume(self, request: Request, pk: str) -> Response:
        """Carry on from its last checkpoint."""
        budget = requests.TrainingResumption.parse(self.body).budget
        jobs.resume_training(jobs.find_training(int(pk)), budget, caller_of(request))
        return _report(pk)

    @extend_schema(request=requests.NewEvaluation, responses={202: shapes.TrainingReport})
    @action(["post"], detail=True)
    def evaluate(self, request: Request, pk: str) -> Response:
        """Start the runs that compare a checkpoint with its base."""
        start_evaluation(jobs.find_training(int(pk)), requests.NewEvaluation.parse(self.body), caller_of(request))
        return _report(pk, 202)


class Rewards(Resource):
    write_role = Role.RESEARCHER

    @extend_schema(request=requests.RewardRequest, responses=shapes.Rewards)
    def create(self, request: Request) -> Response:
        """Grade a batch of completions, and answer with their rewards. Nothing is stored."""
        return Response(rewards_for(requests.RewardRequest.parse(self.body), caller_of(request)))
