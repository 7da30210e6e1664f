"""A run's settings for the agent loop, and for the worlds in its suite."""

from typing import Literal

from pydantic import Field

from evalhub.engine.sandboxes.options import SandboxChoice

Verbosity = Literal["low", "medium", "high"]
NoiseLevel = Literal["none", "low", "medium", "high"]


class WorldOptions(SandboxChoice):
    protocol: Literal["native", "react"] = Field(default="native", title="Tool calls")
    """How the model calls tools: with the provider's own tool calls, or in text."""
    rollout_tokens: int | None = Field(default=None, ge=1)
    """End a rollout once its model calls have used this many tokens in all."""
    latency: Literal["measured", "fixed", "instant"] = Field(default="measured", title="A step costs")
    """What a model call costs on the simulated clock. Waits on rate limits never count."""
    latency_seconds: float = Field(default=1.0, ge=0, le=3600, title="Fixed time (s)")
    """What a model call costs under a fixed latency."""
    notifications: Verbosity = "medium"
    """How much of what happens in a world the agent is told."""
    noise: NoiseLevel | None = None
    """Tool failures, changed signatures and distracting events, in place of each scenario's own level."""
    delegate: float | None = Field(default=None, ge=0, le=1, title="Apps behind sub-agents")
    """The share of apps that stand behind sub-agents, in place of each scenario's own."""
    network: Literal["public", "none"] | None = Field(default=None, title="Network in sandboxes")
    """public lets the agent reach the internet, as far as its task allows. none keeps even a task's tests from it.
    By default only its tests and its reference solution can."""
    pass_env: list[str] = Field(default_factory=list, max_length=100)
    """Environment variables to give to a sandbox, or to an MCP server's command. Local only."""

    def charge(self, latency: float | None) -> float:
        return {"measured": latency or 0.0, "fixed": self.latency_seconds, "instant": 0.0}[self.latency]
