from runs.models.blobs import Blob
from runs.models.budgets import BudgetShare, SeparateBudget
from runs.models.checkpoints import Checkpoint
from runs.models.endpoints import CachedResponse, Endpoint, RateLimit
from runs.models.function_calls import FunctionCall
from runs.models.gradings import Grading, JudgeAnswer, Purpose, Sampling, Score, Verdict, VerdictSource, VerdictStatus
from runs.models.imports import Import, LogBatch, SpanBatch, Trace
from runs.models.jobs import Job, Queue, Stage, StageKind
from runs.models.notes import Note
from runs.models.rollouts import Event, Rollout, RolloutStatus
from runs.models.runs import ACTIVE, IdempotencyKey, Run, Status
from runs.models.search import Passage, Unindexed
from runs.models.snapshots import Snapshot
from runs.models.suites import Scenario, Suite, SuiteRow
from runs.models.trainings import Training, TrainingRole, TrainingRun, without_steps

__all__ = [
    "ACTIVE",
    "Blob",
    "BudgetShare",
    "CachedResponse",
    "Checkpoint",
    "Endpoint",
    "Event",
    "FunctionCall",
    "Grading",
    "IdempotencyKey",
    "Import",
    "Job",
    "JudgeAnswer",
    "LogBatch",
    "Note",
    "Passage",
    "Purpose",
    "Queue",
    "RateLimit",
    "Rollout",
    "RolloutStatus",
    "Run",
    "Sampling",
    "Scenario",
    "Score",
    "SeparateBudget",
    "Snapshot",
    "SpanBatch",
    "Stage",
    "StageKind",
    "Status",
    "Suite",
    "SuiteRow",
    "Trace",
    "Training",
    "TrainingRole",
    "TrainingRun",
    "Unindexed",
    "Verdict",
    "VerdictSource",
    "VerdictStatus",
    "without_steps",
]
