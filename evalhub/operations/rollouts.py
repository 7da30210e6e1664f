"""Reading rollouts and their verdicts."""

from evalhub.engine.core.options import Options
from evalhub.operations.base import Id


class OfRollout(Options):
    """The fields of a request that reads a rollout under one of its run's gradings."""

    rollout: Id
    grading: Id | None = None
    """A grading's id. By default the run's primary one."""
