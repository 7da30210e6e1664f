"""The rule-based scanners. They call no model."""
