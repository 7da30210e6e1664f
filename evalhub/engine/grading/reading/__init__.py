"""Finds the final answer in a reply. `reader.find_answer` is the entry point for every grader and strategy."""
