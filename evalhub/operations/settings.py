"""The groups of fields that say how to call models, generate rollouts and grade them.

A field that is added to `RunSettings` or `GradingSettings` is stored with the run, and becomes a REST field, a flag,
a Python keyword and a control on the form. Its docstring is their help text.
"""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from evalhub.engine.benchmarks.protocol import MAX_SHOTS
from evalhub.engine.core.criteria import WITHOUT_CRITERIA, Scoring, Verdicts
from evalhub.engine.core.options import Options
from evalhub.engine.core.programs import client_functions
from evalhub.engine.grading.grader import graders
from evalhub.engine.providers.spec import DEFAULT_RETRIES, DEFAULT_TIMEOUT, Effort, Params, Price
from evalhub.engine.sandboxes.options import SandboxChoice
from evalhub.engine.tasks.spec import BUILT_IN_AGENTS
from evalhub.engine.worlds.options import WorldOptions
from evalhub.operations.base import Budget, Id, RunId, Share


class CallSettings(Options):
    concurrency: int | None = Field(default=None, ge=1, le=2048)
    """The most calls in flight in each worker. By default 16, or 32 for a local model."""
    max_retries: int = Field(default=DEFAULT_RETRIES, ge=0, le=100)
    """How often a failed call is tried again."""
    timeout: float = Field(default=DEFAULT_TIMEOUT, gt=0, le=86_400)
    """Seconds that a hosted model may stay silent."""

    def in_flight(self, is_local: bool) -> int:
        return self.concurrency or (32 if is_local else 16)


class ModelAccess(Options):
    """How to reach a model, and what it costs."""

    base_url: str = ""
    """The model's address. For admins only."""
    api_key_env: str = ""
    """The environment variable that holds its key. For admins only."""
    price: Price | None = None
    """US dollars per million tokens. By default the list price."""


class ModelSettings(ModelAccess):
    requests_per_minute: int | None = None
    """A limit shared by every run and worker."""
    model_options: dict[str, Any] = Field(default_factory=dict)
    """Such as stream=true or dtype=bfloat16. For admins only."""


class RunSettings(CallSettings, Params, WorldOptions):
    samples: int = Field(default=1, ge=1, le=1000)
    """Rollouts for each scenario."""
    limit: int | None = Field(default=None, ge=1, le=10**9)
    """Use only the suite's first rows, or of a benchmark a seeded sample in which each subset has its share."""
    system: str = Field(default="", title="System prompt")
    """A system prompt."""
    template: str = Field(default="", title="Prompt template")
    """Wraps the last user message. {input} and {COLUMN} are filled in."""
    likelihood: bool = Field(default=False, title="Score options by likelihood")
    """Generate nothing: pick the option that the model finds likeliest. For local models and servers such as vLLM."""
    likelihood_of: Literal["letters", "texts"] | None = None
    """What is scored: each option's letter, after a list of the options, or its text. By default letters."""
    strategy: str = "single"
    """single, majority, best-of[:WAY], synthesis, retry, reflect, iterate or guided."""
    attempts: int | None = Field(default=None, ge=1, le=256)
    """The strategy's size."""
    strategy_options: dict[str, Any] = Field(default_factory=dict)
    """The strategy's own settings, such as diverge."""
    prompts: dict[str, str] = Field(default_factory=dict)
    """Prompts to use in place of the strategy's own, by name."""
    attempts_from: RunId | None = Field(default=None, title="Take attempts from run")
    """A run of the same model and settings, whose attempts are taken and not paid for again."""
    environment: str = ""
    """In place of each row's own: its world, or else the tools that it declares."""
    max_steps: int | None = Field(default=None, ge=1, le=100_000)
    """Model calls in one rollout. By default 20, 80 in a world of apps, 200 for each step of a coding task,
    or 1,000 for your own agent with a model."""
    agent: str = ""
    """Your own agent: FILE.py:FUNCTION, or a command. With a model, it calls that through a proxy. Local only."""
    tools: str = ""
    """A Python file whose functions are tools. Local only."""
    mcp_server: str = ""
    """The command or address of an MCP server whose tools the model may use. Local only."""
    cache: bool = Field(default=False, title="Use the response cache")
    """Reuse the stored reply to an identical call, and store new ones."""

    def params(self) -> Params:
        return Params(**{name: getattr(self, name) for name in Params.model_fields})

    @property
    def runs_code(self) -> bool:
        """Whether it runs the user's code in the worker's process, or opens the worker's machine to a model's."""
        own = (self.tools, "" if self.agent in BUILT_IN_AGENTS else self.agent)
        is_open = self.is_unconfined or bool(self.pass_env)
        return is_open or bool(self.mcp_server) or any(each and not client_functions(each) for each in own)

    @property
    def uses_own_code(self) -> bool:
        """Whether it has an agent or tools of the user's, in the worker's process or in a client's."""
        return bool(self.agent or self.tools or self.mcp_server)


class HubChoice(Options):
    """Which part of a Hugging Face data set to read."""

    config: str = Field(default="", max_length=200)
    """For hf:OWNER/NAME, the data set's configuration."""
    split: str = Field(default="", max_length=200)
    """For hf:OWNER/NAME, its split."""


class ProtocolChoice(Options):
    """Which of a benchmark's or a suite's rows a run has, and how they are put. A run keeps it as its protocol."""

    subsets: list[str] = Field(default_factory=list, max_length=200)
    """Only these subjects, tasks or languages of a benchmark, or these tags of any suite."""
    shots: int | None = Field(default=None, ge=0, le=MAX_SHOTS)
    """Examples before each question, from the benchmark's development split. By default its own number."""
    shuffle_options: bool = False
    """Put each question's options in a seeded order, and in a new one for each sample."""
    data_seed: int | None = Field(default=None, ge=0, le=2**31 - 1)
    """Seeds the shuffling and the sample of rows. With it, a limit takes a random sample of any suite."""


class GradingSettings(SandboxChoice):
    grader_options: dict[str, Any] = Field(default_factory=dict)
    """The grader's own settings, such as a tolerance."""
    extractor: str = ""
    """A model that is asked for a reply's answer where the grader's rules find none. It never sees the target."""
    judge_max_tokens: int | None = Field(default=None, ge=1, le=10_000_000)
    judge_temperature: float | None = Field(default=None, ge=0, le=10)
    judge_reasoning_effort: Effort | None = None
    scoring: Scoring | None = None
    """In place of the rubric's own way."""
    verdicts: Verdicts | None = None
    """In place of the rubric's own scale."""
    judge_mode: Literal["each", "together", "rank"] = "each"
    """A call for each criterion, one for them all together, or one that ranks a scenario's samples."""
    judge_explains: bool = Field(default=False, title="A local judge writes reasons")
    """A local judge writes a reason and cites events. It is slower, and its probabilities are not read."""
    judge_without_images: bool = Field(default=False, title="Keep images from the judge")
    """The judge reads the text alone, so it need not be able to see. For verdicts that do not depend on the images."""
    judge_afresh: bool = Field(default=False, title="Ask again what the judge has answered")
    """Ask again what the judge has already answered."""
    judge_max_characters: int | None = Field(default=None, ge=1000, le=10**9)
    """A longer transcript is judged in parts. By default, one that the judge refuses as too long is."""

    def judge_params(self) -> Params:
        return Params(
            max_tokens=self.judge_max_tokens,
            temperature=self.judge_temperature,
            reasoning_effort=self.judge_reasoning_effort,
        )


class GradingChoice(GradingSettings):
    """What to grade with: a grader or a rubric, and the models that serve it."""

    grader: str = ""
    """By default answer. Or exact, contains, choice, numeric, math, json and others."""
    rubric: str = ""
    """A stored rubric, as NAME or NAME@VERSION, or "scenario" for each scenario's own."""
    judge: str = ""
    """Decides a rubric's criteria: a stored model, or PROVIDER/NAME."""
    panel: list[str] = Field(default_factory=list, max_length=8, title="More judges")
    """More judges. A verdict is then the median of them all."""
    judge_base_url: str = ""
    """For admins only."""
    judge_api_key_env: str = ""
    """For admins only."""
    judge_price: Price | None = None
    """US dollars per million tokens."""
    extractor_base_url: str = ""
    """For admins only."""
    extractor_api_key_env: str = ""
    """For admins only."""
    extractor_price: Price | None = None
    """US dollars per million tokens."""
    threshold: Share | None = None
    """The score from which a rollout passes, for pass@k where scores are not pass/fail."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.grader and self.rubric:
            raise ValueError("choose a grader or a rubric, not both. A run can be graded again with the other")
        if self.extractor and (self.judge or self.rubric):
            raise ValueError("an extractor reads answers for a grader, so it goes with no judge and no rubric")
        if self.panel and not self.judge:
            raise ValueError('a "panel" joins a first "judge". Name one')
        return self

    @property
    def grades_with_code(self) -> bool:
        """Whether its grader runs a program of the user's, or may run a model's outside a sandbox."""
        return self.is_unconfined or (bool(self.grader) and graders.get(self.grader).runs_code)

    @property
    def needs_criteria(self) -> bool:
        return self.judge_mode != "rank" and self.scoring not in WITHOUT_CRITERIA


class SeveralGraders(GradingChoice):
    """A choice of grading that may name several graders. `grader` is then the first of them."""

    graders: list[str] = Field(default_factory=list, max_length=20)
    """By default answer. Or exact, contains, choice, numeric, math, json and others. The first is the primary one."""

    @model_validator(mode="before")
    @classmethod
    def _first_is_primary(cls, given: Any) -> Any:
        names = given.get("graders") if isinstance(given, dict) else None
        if not names or not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            return given
        first, *others = dict.fromkeys(names)
        if others and "" in names:
            raise ValueError("one of the graders has no name")
        if given.get("grader") not in (None, "", first):
            raise ValueError('give one "grader" or several "graders", but not both')
        return given | {"grader": first, "graders": [first, *others] if others else []}

    @property
    def grades_with_code(self) -> bool:
        return super().grades_with_code or any(graders.get(name).runs_code for name in self.graders)


class NewGrading(SeveralGraders, CallSettings):
    keep_primary: bool = Field(default=False, title="Keep the present grading as the primary one")
    """Leave the run's primary grading as it is."""
    original_rubrics: bool = Field(default=False, title="Use the rows' rubrics as they were")
    """Grade by the rows' own rubrics as the run has them, although the suite's latest version has changed some."""
    like: Id | None = None
    """One of the run's gradings, whose judges and settings are used where this gives none."""
    budget: Budget | None = None
    """The most US dollars for this grading alone. Without one, it spends from the run's budget."""


class InternalRun(ModelAccess):
    """The model and limits of a run in which a model does a task for EvalHub, such as drafting criteria."""

    model: str = Field(min_length=1)
    """A stored model, or PROVIDER/NAME."""
    max_tokens: int | None = Field(default=None, ge=1, le=10_000_000)
    """The token limit of each reply. With one, the budget is never passed."""
    budget: Budget | None = None
    """The most US dollars to spend."""
