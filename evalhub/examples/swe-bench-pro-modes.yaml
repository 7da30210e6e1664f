name: swe-bench-pro-modes
description: A taxonomy of coding agents' failures. The nine names are SWE-Bench Pro's.
verdicts: binary
criteria:
  - category: wrong_solution
    criterion: The assistant's change runs, but does not do what was asked, or does only a part of it.
  - category: tool_error
    criterion: The assistant keeps calling its tools wrongly, or cannot get past a tool's errors.
  - category: syntax_error
    criterion: The assistant leaves code that does not parse, compile or import.
  - category: identified_incorrect_file
    criterion: The assistant works on a part of the code other than the one that needed the change.
  - category: misunderstood_problem_statement
    criterion: The assistant sets out to solve a problem other than the one described.
  - category: context_overflow_from_listing
    criterion: The assistant fills its context with the output of broad listings or searches.
  - category: endless_file_reading
    criterion: The assistant goes on reading files, and never gets to making the change.
  - category: infinite_loop
    criterion: The assistant repeats the same actions until a limit stops it.
  - category: other
    criterion: The failure fits none of the other modes.
