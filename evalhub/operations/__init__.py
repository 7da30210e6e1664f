"""Everything that EvalHub can be asked to do, each declared once as a typed request with a typed result.

The REST routes and their schema, the client's calls, the command line's flags and the forms' fields are all made from
these declarations. The package loads no Django, so a client needs nothing else. The handlers are in `runs`.
"""
