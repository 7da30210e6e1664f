"""The program that runs inside the sandbox: a checker with the tests, and a separate process with the candidate's code.

These modules are sent there on standard input. They import nothing but each other and the standard library, and as
little of that as they can, since they start once for every grading.
"""
