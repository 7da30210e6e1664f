"""The `ifeval` grader: instructions about a reply's form, which a program can check."""
