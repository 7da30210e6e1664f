"""Every failure that EvalHub expects, typed by who can fix it and what happens next."""


class EvalHubError(Exception):
    """A failure whose message is written for the user."""


class InputError(EvalHubError):
    """A file, option or request is wrong. Nothing was stored."""


class NotFoundError(InputError):
    """A name or id that refers to nothing."""


class ConflictError(InputError):
    """The request makes sense, but not in the present state."""


class ForbiddenError(InputError):
    """The caller's role does not allow it."""


class TooLargeError(InputError):
    """A request's body is over a stated limit."""


STATUSES = {NotFoundError: 404, ForbiddenError: 403, ConflictError: 409, TooLargeError: 413}
"""The HTTP status of each kind of `InputError`. Any other is a 400."""


class ProviderError(EvalHubError):
    """A model call failed and would fail again. It ends one rollout, which is counted beside the score."""


class ContextOverflowError(ProviderError):
    """The conversation outgrew the model's context. That is the model's limit, so the rollout is scored."""


class GaveUpError(ProviderError):
    """Every attempt at a call met a transient error, so a retry of its rollout goes on from that call."""


class TransientError(ProviderError):
    """A model call failed, and may succeed if it is retried."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RateLimitError(TransientError):
    """The provider asks for fewer calls."""


class CutShortError(TransientError):
    """A call reached the model, and no whole reply came back. It may be billed."""


class SilenceError(CutShortError):
    """A call timed out before any of its reply came. The model may have been at work, and the call may be billed."""


class UnreachableError(TransientError):
    """No connection could be made."""


class HaltError(EvalHubError):
    """No call can succeed until somebody acts (a refused key, a spent budget), so the run pauses."""


class BudgetError(HaltError):
    """The remaining budget cannot pay for the next call."""


class DeniedError(HaltError):
    """The provider refused either the key or this one prompt. Whether other calls succeed tells which."""


class PostponeError(HaltError):
    """The provider asked for a wait that is too long for a worker to hold its jobs through."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class NoSandboxError(HaltError):
    """This machine has no sandbox that works, so the run pauses."""


class SandboxError(EvalHubError):
    """A sandbox or a task's harness failed. It ends one rollout, which is counted beside the score."""


class GradingError(EvalHubError):
    """No verdict could be reached. It is neither a pass nor a fail."""


class ToolError(EvalHubError):
    """A tool call failed. The message goes back to the model as the tool's result."""
