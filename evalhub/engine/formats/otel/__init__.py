"""OpenTelemetry spans and log records, from a request or a file, and the rollout that a trace of them makes."""
