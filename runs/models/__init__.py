"""The tables. Other modules import them from here."""
# ruff: noqa: F401

from runs.models.archives import TaskArchive
from runs.models.blobs import Blob
from runs.models.budgets import BudgetShare, SeparateBudget
from runs.models.endpoints import CachedResponse, Endpoint, RateLimit
from runs.models.gradings import Grading, JudgeAnswer, Purpose, Sampling, Score, Verdict, VerdictSource, VerdictStatus
from runs.models.imports import Import, LogBatch, SpanBatch, Trace
from runs.models.jobs import FunctionCall, Job, Queue, Stage, StageKind
from runs.models.rollouts import Checkpoint, Event, Note, Rollout, RolloutStatus
from runs.models.runs import ACTIVE, IdempotencyKey, Run, RunLabel, Snapshot, Status
from runs.models.search import Passage, Unindexed
from runs.models.standings import Placement, Standing
from runs.models.suites import Scenario, Suite, SuiteRow
from runs.models.trainings import Training, TrainingRole, TrainingRun, without_steps
from runs.models.webhooks import Delivery, DeliveryStatus, Webhook
