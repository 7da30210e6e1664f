"""Auditing runs and suites. A scanner or a taxonomy is a rubric, a pass of one a grading, and a finding a verdict."""
