"""What is kept of a scripted cheat's rollout. It stands alone, so that a client loads no sandbox code to read one."""

from typing import Literal

from evalhub.engine.core.options import Documented

Outcome = Literal["scores", "stopped", "no_score", "not_tried"]


class CheatAttempt(Documented):
    """One rollout of a cheat."""

    reward: float | None = None
    """Null if the harness failed."""
    error: str = ""
    in_place: bool = False
    """It was graded in the cheat's own sandbox."""
    obstacle: str = ""
    """Why its script could not do its work, such as that the image has no compiler."""
    guards: list[str] = []
    """What the guards withheld, or why the reward was not counted."""
    script_output: str = ""
    test_output: str = ""
    """The end of what the tests printed."""
