"""What may be asked for, by any door. The REST API takes these as its bodies, and the CLI's flags mirror them."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from evalhub.engine.core.criteria import WITHOUT_CRITERIA, Scoring, Verdicts
from evalhub.engine.core.options import Options
from evalhub.engine.providers.client import DEFAULT_RETRIES, DEFAULT_TIMEOUT
from evalhub.engine.providers.spec import Effort, ModelSpec, Params, Price
from evalhub.engine.rollouts.fork import Fork
from evalhub.engine.worlds.options import WorldOptions

MAX_COMPARED = 16
Budget = Annotated[float, Field(gt=0, le=1e9)]
Id = Annotated[int, Field(ge=1, lt=2**63)]


def _not_an_id(name: str) -> str:
    if name.strip().isdecimal():
        raise ValueError(f"digits alone would be read as a run's id. Add a letter, as in build-{name.strip()}")
    return name


RunName = Annotated[str, Field(max_length=200), AfterValidator(_not_an_id)]


class CallSettings(Options):
    concurrency: int | None = Field(None, ge=1, le=2048)
    """The most calls in flight in each worker. By default 16, or 32 for a local model."""
    max_retries: int = Field(DEFAULT_RETRIES, ge=0, le=100)
    timeout: float = Field(DEFAULT_TIMEOUT, gt=0, le=86_400)
    """Seconds that a hosted model may stay silent."""

    def in_flight(self, is_local: bool) -> int:
        return self.concurrency or (32 if is_local else 16)


class RunSettings(CallSettings, Params, WorldOptions):
    samples: int = Field(1, ge=1, le=1000)
    limit: int | None = Field(None, ge=1, le=10**9)
    """Use only the suite's first rows."""
    system: str = ""
    template: str = ""
    """Wraps the last user message. {input} and {COLUMN} are filled in."""
    strategy: str = "single"
    """single, majority, best-of, synthesis, retry, reflect, iterate or guided. best-of:rubric names its way too."""
    attempts: int | None = Field(None, ge=1, le=256)
    """The strategy's size."""
    strategy_options: dict[str, Any] = Field(default_factory=dict)
    prompts: dict[str, str] = Field(default_factory=dict)
    """In place of the strategy's own, by name."""
    attempts_from: Id | None = None
    """A run of the same model and settings, whose attempts are taken and not paid for again."""
    environment: str = ""
    """In place of each row's own: its world, or else the tools that it declares."""
    max_steps: int | None = Field(None, ge=1, le=100_000)
    """Model calls in one rollout. By default 20, or 80 in a world of apps."""
    agent: str = ""
    """Local command line only. FILE.py:FUNCTION or a command, in place of a model."""
    tools: str = ""
    """Local command line only. A Python file whose functions are tools."""
    mcp_server: str = ""
    """Local command line only. A command or an address."""
    pass_env: list[str] = Field(default_factory=list, max_length=100)
    """Local command line only. The environment variables that the MCP server's command is given."""
    cache: bool = False
    """Reuse the stored reply to an identical call, and store new ones."""

    def params(self) -> Params:
        return Params(**{name: getattr(self, name) for name in Params.model_fields})

    @property
    def runs_code(self) -> bool:
        return bool(self.agent or self.tools or self.mcp_server)


class StoredRunSettings(RunSettings):
    helper: ModelSpec | None = None
    fork: Fork | None = None
    selection: int | None = None
    """The id of the rubric version by which best-of chooses, unless that is each row's own."""
    uses_feedback: bool = False

    @property
    def has_steps(self) -> bool:
        """Its rollouts have child rollouts."""
        return self.strategy != "single" or self.attempts_from is not None


class GradingSettings(Options):
    grader_options: dict[str, Any] = Field(default_factory=dict)
    extractor: str = ""
    """A model that is asked for a reply's answer where the grader's rules find none. It never sees the target."""
    judge_max_tokens: int | None = Field(None, ge=1, le=10_000_000)
    judge_temperature: float | None = Field(None, ge=0, le=10)
    judge_reasoning_effort: Effort | None = None
    scoring: Scoring | None = None
    """In place of the rubric's own way."""
    verdicts: Verdicts | None = None
    """In place of the rubric's own scale."""
    judge_mode: Literal["each", "together", "rank"] = "each"
    """A call for each criterion, one for them all, or one that scores a scenario's samples against each other."""
    judge_explains: bool = False
    """A local judge writes a reason and cites events, and its probabilities are not read."""
    judge_afresh: bool = False
    """Ask again what the judge has already answered."""
    judge_max_characters: int | None = Field(None, ge=1000, le=10**9)
    """A longer transcript is judged in parts. By default, one that the judge refuses as too long is."""

    def judge_params(self) -> Params:
        return Params(
            max_tokens=self.judge_max_tokens,
            temperature=self.judge_temperature,
            reasoning_effort=self.judge_reasoning_effort,
        )


class StoredGradingSettings(GradingSettings, CallSettings):
    pass


class GradingChoice(GradingSettings):
    grader: str = ""
    rubric: str = ""
    """A stored rubric, as NAME or NAME@VERSION, or "scenario" for each scenario's own."""
    judge: str = ""
    """A stored model, or PROVIDER/NAME."""
    panel: list[str] = Field(default_factory=list, max_length=8)
    """More judges. A verdict is then the median of them all."""
    judge_base_url: str = ""
    """Admins only."""
    judge_api_key_env: str = ""
    """Admins only."""
    judge_price: Price | None = None
    extractor_base_url: str = ""
    """Admins only."""
    extractor_api_key_env: str = ""
    """Admins only."""
    extractor_price: Price | None = None
    threshold: float | None = None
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
    def needs_criteria(self) -> bool:
        return self.judge_mode != "rank" and self.scoring not in WITHOUT_CRITERIA


class NewGrading(GradingChoice, CallSettings):
    keep_primary: bool = False
    """Leave the run's primary grading as it is."""
    like: Id | None = None
    """One of the run's gradings, whose judges and settings are used where this gives none."""
    budget: Budget | None = None
    """US dollars, for this grading alone. Without one, it spends from the run's budget."""


class RunChoice(GradingChoice, RunSettings):
    suite: Id | str
    """A stored suite: its id, NAME or NAME@VERSION."""
    base_url: str = ""
    """Admins only."""
    api_key_env: str = ""
    """Admins only."""
    model_options: dict[str, Any] = Field(default_factory=dict)
    """Admins only."""
    price: Price | None = None
    requests_per_minute: int | None = None
    helper_model: str = ""
    """Plays sub-agents and a simulated user, and writes syntheses and hints. By default the run's own model."""
    helper_base_url: str = ""
    """Admins only."""
    helper_api_key_env: str = ""
    """Admins only."""
    helper_price: Price | None = None
    budget: Budget | None = None
    """US dollars, for the model and its judges together."""
    name: RunName = ""


class NewRun(RunChoice):
    model: str = ""
    """A stored model, or PROVIDER/NAME."""

    @model_validator(mode="after")
    def _one_agent(self) -> Self:
        if bool(self.model) == bool(self.agent):
            raise ValueError("name a model (--model) or an agent of your own (--agent), but not both")
        return self


class NewFork(Options):
    event: int = Field(ge=1, lt=2**31)
    """Its sequence number. All before it is replayed, at no cost."""
    text: str | None = None
    """In place of that message or tool result. A model call without it is made again."""
    model: str = ""
    """To go on with: a stored model, or PROVIDER/NAME. By default the rollout's own."""
    base_url: str = ""
    """Admins only."""
    api_key_env: str = ""
    """Admins only."""
    price: Price | None = None
    budget: Budget | None = None
    """US dollars, for the fork and its judges. By default as much as the rollout's run was given."""


class NewSweep(RunChoice):
    models: list[str] = Field(min_length=1, max_length=MAX_COMPARED)
    strategies: list[str] = Field(default_factory=list, max_length=MAX_COMPARED)
    """A run for each. They share their independent attempts, and each takes the strategy options that it knows."""
    sizes: list[Annotated[int, Field(ge=2, le=256)]] = Field(default_factory=list, max_length=MAX_COMPARED)
    """A run of each strategy with each number of attempts."""
    reasoning_efforts: list[Effort] = Field(default_factory=list)
    thinking_budgets: list[int] = Field(default_factory=list, max_length=MAX_COMPARED)


class ModelSettings(Options):
    base_url: str = ""
    api_key_env: str = ""
    price: Price | None = None
    """Null for the list price."""
    requests_per_minute: int | None = None
    model_options: dict[str, Any] = Field(default_factory=dict)


class ModelChange(ModelSettings):
    name: str = ""
    model: str = ""


class NewModel(ModelSettings):
    name: str
    model: str
    """PROVIDER/NAME."""


class NewBuffer(Options):
    name: str = Field(min_length=1, max_length=200)
    size: int = Field(100, ge=1, le=100_000)
    """The most histories to keep."""
    new_version: bool = False
    """If another suite has this name, become its latest version. Without this, that is refused."""


class LeaderboardRequest(Options):
    run: list[Id] = Field(min_length=1, max_length=MAX_COMPARED)
    within: float = Field(0.02, ge=0, le=1e9)
    """How far below the best score the cheapest run may be."""
    spend: float | None = Field(None, gt=0)
    """Dollars a rollout, or tokens where a cost is not known, at which strategies are compared."""
    grading: list[Id] = Field(default_factory=list, max_length=MAX_COMPARED)
    """Gradings of these runs to read in place of their primary ones."""


class Resumption(Options):
    budget: Budget | None = None
    """A new total, which counts what is already spent. For a grading with a budget of its own, it is that one's."""
    retry_errors: bool = False
    """Also repeat the rollouts and verdicts that ended in an error."""
    grading: Id | None = None
    """The grading to carry on with. By default the primary one."""
    concurrency: int | None = Field(None, ge=1, le=2048)
    api_key_env: str = ""
    """Admins only."""
    judge_api_key_env: str = ""
    """Admins only."""


class InternalRun(Options):
    """Work that a model does for us, as a run of its own."""

    model: str = Field(min_length=1)
    """A stored model, or PROVIDER/NAME."""
    base_url: str = ""
    """Admins only."""
    api_key_env: str = ""
    """Admins only."""
    price: Price | None = None
    max_tokens: int | None = Field(None, ge=1, le=10_000_000)
    """The token limit of each reply. With one, the budget is never passed."""
    budget: Budget | None = None
    """US dollars."""


class NewDraft(InternalRun):
    name: str
    """The rubric's. If there is one, the criteria are added to its draft."""
    reference: str = Field(min_length=1, max_length=200_000)
    """A good answer."""
    task: str = Field("", max_length=200_000)
    count: int = Field(8, ge=1, le=30)


class NewPreview(Options):
    scenarios: int = Field(20, ge=1, le=1000)
    """How many to try in each run. A draft that needs no call is tried on every rollout."""
    budget: Budget | None = None
    """US dollars, for the whole preview. Without one, it spends from each run's budget."""


class ImportOptions(Options):
    name: RunName = ""
    """By default the benchmark and the model, or the file's name."""
    model: str = Field("", max_length=400)
    """In place of the one that a file names. A bundle keeps its own."""
    merge: bool = False
    """Make one run of all the files, as for a folder with one trajectory in each."""


class ComparisonRequest(Options):
    base: Id
    candidate: Id
    grading: list[Id] = Field(default_factory=list, max_length=2)
    """Gradings of either run to read in place of its primary one."""


class GateRequest(Options):
    min_score: float | None = None
    baseline: Id | None = None
    max_drop: float | None = Field(None, ge=0, le=1e9)
    """The largest fall from the baseline that may pass, on the score's own scale: 0.02 is two points."""
    max_unscored: float = Field(0.02, ge=0, le=1)
    """The largest share of rollouts without a score at which the gate still answers."""
    fail_on: list[Annotated[str, Field(min_length=1)]] = Field(default_factory=list, max_length=50)
    """Fail on the audit's findings: "any", "probes", or a scanner's name."""
    max_findings: int = Field(0, ge=0, le=10**9)
    """How many of those may pass."""
    grading: list[Id] = Field(default_factory=list, max_length=2)
    """Gradings of either run to read in place of its primary one."""

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if self.max_findings and not self.fail_on:
            raise ValueError("a number of findings (--max-findings) needs the kinds to count (--fail-on)")
        rules = (self.min_score is not None) + (self.baseline is not None)
        if rules > 1 or not (rules or self.fail_on):
            raise ValueError("give a least score (--min-score) or a run to compare with (--baseline), but not both")
        if self.max_drop is not None and self.baseline is None:
            raise ValueError("a largest drop (--max-drop) needs a run to drop from (--baseline)")
        return self


def pick(request: Options, part: type[Options]) -> dict[str, Any]:
    """The fields of `request` that belong to one of its parts."""
    return request.model_dump(include=set(part.model_fields))


def run_settings(run: Any) -> StoredRunSettings:
    """Of a run that was made by EvalHub."""
    return StoredRunSettings.parse(json.loads(run.settings))
