"""The body of each kind of event, as it is stored in JSON. Stored bodies are never migrated: only add optional keys."""

from typing import Any, NotRequired, Required, TypedDict

from evalhub.engine.core.messages import ImageFields, MessageDict

InputRef = int | list[int]
"""The number of the event that holds a message, or that of a model call and an index into its `input_messages`."""


class Move(TypedDict):
    level: int
    won: bool  # this move finished the level


class Terminal(TypedDict):
    """A shell command. What it printed is the tool call's result."""

    command: str
    status: int | None  # None if it ran out of time, or if an outside agent ran it and did not say
    timed_out: NotRequired[bool]


class FileChange(TypedDict):
    path: str
    change: str  # added, modified or deleted
    diff: str  # the hunks of a unified diff
    omitted: NotRequired[str]  # why there is no diff, such as "binary" or "too large"
    guard: NotRequired[str]  # why the verifier was not given this change
    files: NotRequired[int]  # how many it stands for, if it is a folder or the rest of a long list


class TestResult(TypedDict):
    name: str
    status: str  # passed, failed, skipped or error
    message: NotRequired[str]


class Verification(TypedDict):
    """What a task's tests gave, for one of its steps."""

    step: str
    rewards: dict[str, float]
    output: str
    tests: list[TestResult]
    in_place: bool  # it ran in the agent's own sandbox, where nothing can guard it
    guards: list[str]  # each thing that a guard undid or withheld, as a sentence
    fault: NotRequired[str]  # why the rewards are 0 whatever the tests wrote, such as that they timed out
    sandbox: NotRequired[str]  # the back end
    stand_in: NotRequired[bool]  # the host's system took the place of the task's image
    hosts: NotRequired[list[str]]  # those that the agent reached in this step, or was allowed to and could not


class Details(TypedDict, total=False):
    """The keys that an event of any kind may have. An extension's environment may add its own."""

    action: dict[str, Any]  # what was done in a world of apps: the fields of an `Action`
    move: Move  # what was done in a game
    terminal: Terminal  # a tool call that ran a shell command
    changes: list[FileChange]  # what the agent changed in its sandbox
    verification: Verification
    edited: str  # the text that a fork put in place of the original
    error: str | None  # what an imported trace says of a failure, beside the result
    not_captured: str  # why an imported trace lacks the agent's reply
    attributes: dict[str, Any]  # a span's attributes, or other data that the source recorded
    span_id: str  # the OpenTelemetry span that the event was made from
    span_events: list[tuple[str, dict[str, Any]]]  # that span's events, each a name and its attributes


class Repeat(TypedDict):
    """The stretches of an earlier message that the marks in a message's text stand for."""

    event: int
    slices: list[list[int]]  # each one's start and end in that event's whole text


class MessageBody(Details):
    """A message that no model call made."""

    message: MessageDict
    repeats: NotRequired[Repeat]  # for an outside agent's message that is mostly an earlier one again
    root_span_id: NotRequired[str]  # for an answer that is the output of a trace's root span


class StoredOption(TypedDict):
    """The fields of an `OptionScore`."""

    letter: str
    text: str
    logprob: float
    tokens: int
    characters: int


class CallDetails(Details, total=False):
    """What is known of a model call. An import has only what its source recorded."""

    stop_reason: str  # as in `Reply.stop_reason`, or "given" for a text and "scored" for options, if none was written
    sent: dict[str, Any]  # the settings as they went out, without the messages and tools
    served_by: str  # the exact model or revision that answered
    thread: str  # for a call through the proxy that is not the conversation's next turn: a `Label.thread`
    request: str  # for a call through the proxy, a hash of its request
    overlap: float  # the seconds of its duration that a call beside it has already counted
    tools: list[dict[str, Any]]  # the tools that an outside agent offered, where no earlier call has them
    tools_from: int  # the earlier call that has them
    input_base: int  # where `input` would have many ranges, it is empty, and this earlier call's input is referred to
    input_parts: list[list[int]]  # then each a range of events, or 0 and a slice's start and end in the base's input
    tier: str  # the service tier that answered
    logprobs: list[tuple[str, float]] | None  # each token and its log probability
    likelihoods: list[StoredOption]  # the options that were scored, in a call that wrote no reply
    notes: list[str]  # each way in which the call differed from what was asked
    refusal: str  # the server's words, where a content filter stopped the call
    waited: float  # seconds in queues, rate limits and failed attempts
    retries: int
    cached: bool  # the reply came from a cache
    replayed: str  # for a reply that was taken from another rollout, the model that made it
    input_recorded: bool  # an import's source recorded the input, which is therefore exact
    input_refs: list[InputRef]  # that input, where the ranges in `input` would give other messages
    input_messages: list[MessageDict]  # the messages of that input that no earlier event holds


class ModelCallBody(MessageBody, CallDetails):
    """A model call. Its `message` is the reply."""

    input: list[list[int]]  # the events whose messages were sent, as inclusive ranges of their numbers


class ToolCallBody(Details, ImageFields, total=False):
    """A tool call and its result, which may have images. The event's name is the tool's."""

    id: Required[str]
    arguments: Required[str]  # as the model wrote them, which may not be JSON
    result: Required[str | None]  # None if the call was not run, or its result was not recorded
    in_text: bool  # it was made in the ReAct protocol, so its result goes back as a user's message
    effects: str  # it may have acted outside the rollout: the recorder's `OUTSIDE` or `STATE`


class TextBody(Details):
    """A change in the world, a notification or a span."""

    text: str


class ErrorBody(TextBody):
    resumable: NotRequired[bool]  # a retry goes on from the step before this error


Body = MessageBody | ModelCallBody | ToolCallBody | TextBody | ErrorBody
