"""The `code` grader: taking the code from a reply, and running a row's tests on it in a sandbox."""
