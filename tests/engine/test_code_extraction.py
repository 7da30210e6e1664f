"""The code that is taken from a reply. These replies are the tests' own, so they run here, with no sandbox."""

import pytest

from evalhub.engine.grading.code.extraction import main_name, program_in
from evalhub.engine.grading.code.prompts import read_prompt
from evalhub.engine.grading.code.syntax import source_of
from evalhub.engine.grading.grader import graders
from evalhub.engine.grading.voting import classes_of
from tests.support.values import transcript

PROMPT = '''from typing import List


def double(n):
    return 2 * n


def total(numbers: List[int]) -> int:
    """The sum of the numbers, each doubled.
    >>> total([1, 2])
    6
    """
'''
BODY = "    found = 0\n    for n in numbers:\n        found += double(n)\n    return found\n"
BARE = BODY.replace("\n    ", "\n").strip()
WHOLE = f"def total(numbers: List[int]) -> int:\n{BODY}"
WRONG = "def total(numbers):\n    return 0\n"
HELPED = "def total(numbers):\n    return twice(sum(numbers))\n"
TWICE = "def twice(n):\n    return n * math.isqrt(4)\n"


def fenced(code, language="python"):
    return f"```{language}\n{code.rstrip()}\n```\n"


def indented(text, margin="   "):
    return "".join(margin + line for line in text.splitlines(keepends=True))


REPLIES = {
    "a body": BODY,
    "a body after a blank line": f"\n{BODY}",
    "a body whose first indentation was stripped": BODY.strip(),
    "a body at the margin": BARE,
    "one line at the margin": "return 2 * sum(numbers)",
    "a body with a space before it": " return 2 * sum(numbers)",
    "a body in tabs": BODY.replace("    ", "\t"),
    "a body in two spaces": BODY.replace("    ", "  "),
    "a body with Windows' line ends": BODY.replace("\n", "\r\n"),
    "a body that starts with a helper": "    def go(n):\n        return 2 * n\n    return sum(map(go, numbers))",
    "a stripped body that starts with a helper": "def go(n):\n        return 2 * n\n    return sum(map(go, numbers))",
    "a stripped body that starts with a comment": "# add up\n    return 2 * sum(numbers)",
    "a stripped body that starts with a loop": "for _ in [1]:\n        pass\n    return 2 * sum(numbers)",
    "a body and then its helper": f"    return twice(sum(numbers))\n\n\nimport math\n{TWICE}",
    "a body at the margin and then its helper": f"return twice(sum(numbers))\n\nimport math\n{TWICE}",
    "a body with a comment at the margin": "    found = sum(numbers)\n# twice\n    return 2 * found",
    "a body that closes the prompt's fence": f"{BODY}```\n\nAnother way:\n{fenced(WRONG)}",
    "a fenced body": f"Here is the body:\n{fenced(BODY)}",
    "a fenced body at the margin": fenced(BARE),
    "a body after prose": f"The body is:\n\n{BODY}\nThat is all.",
    "a run-on that is cut off": f"{BODY}\n\ndef other(x):\n    return [x,",
    "a run-on into the same function": f"{BODY}\n\n{WRONG}",
    "a run-on into tests": f"{BODY}\n\ndef check(f):\n    assert f([]) == 9\n\ncheck(total)\nprint(total(",
    "a run-on into a cut docstring": f'{BODY}\ndef other():\n    """It is',
    "a run-on into a header": f"{BODY}\ndef other():\n",
    "a run-on past the end of the text": f"{BODY}<|endoftext|>raise SystemExit",
    "a run-on into another task": f"{fenced(WHOLE)}\nTask: Return nothing.\n\n{fenced(WRONG)}",
    "a placeholder and then the function": f"    pass\n\n{WHOLE}",
    "the prompt and a body": PROMPT + BODY,
    "a function without the prompt's imports": WHOLE,
    "an indented function": indented(WHOLE, "    "),
    "a function among prose": f"Sure! It's simple:\n\n{WHOLE}\nExplanation\nThis doesn't overflow.\nOutput: True",
    "a lambda": "total = lambda numbers: 2 * sum(numbers)",
    "a decorator that is applied later": f"import functools\n{WHOLE}total = functools.partial(total)",
    "a fence": f"Here you go:\n\n{fenced(WHOLE)}\nIt loops once.",
    "a fence with no language": fenced(WHOLE, ""),
    "a fence in capitals": fenced(WHOLE, "Python3"),
    "tildes": f"~~~py\n{WHOLE}~~~",
    "an unclosed fence": f"```python\n{WHOLE}",
    "an unclosed fence and prose": f"```python\n{WHOLE}\nThis works, doesn't it?",
    "a fence that opens within a line": f"Here: ```python\n{WHOLE}```",
    "a fence that closes within a line": f"```python\n{WHOLE.rstrip()}```\nDone.",
    "a fence in a list": f"1. Write it:\n{indented(fenced(WHOLE))}2. Run it.",
    "tags": f"<code>\n{WHOLE}</code>",
    "tags on the code's lines": f"[PYTHON]{WHOLE.rstrip()}[/PYTHON]",
    "answer tags": f"<answer>{WHOLE.rstrip()}</answer>",
    "a fence in a docstring": fenced(f'def total(numbers):\n    """As in\n    ```\n    x\n    ```\n    """\n{BODY}'),
    "an example after it": fenced(WHOLE) + "Use:\n" + fenced("from sums import total\nprint(total([1]))"),
    "a shell and output": fenced("pip install x", "bash") + fenced(WHOLE) + fenced("6\n>>> total([])", ""),
    "a first wrong attempt": f"{fenced(WRONG)}Wait, that is wrong.\n{fenced(WHOLE)}",
    "a first broken attempt": fenced("def total(numbers:\n    return") + fenced(WHOLE),
    "its header repeated": fenced(WHOLE) + "Note the header:\n" + fenced("def total(numbers):\n    ..."),
    "a line repeated": fenced(WHOLE) + "The key line is\n" + fenced("return found"),
    "helpers in other fences": fenced("import math") + fenced(HELPED) + fenced(TWICE + "print(twice('a' + 1))"),
    "a main block": f"{WHOLE}\nif __name__ == '__main__':\n    raise SystemExit(input())",
    "its own failing tests": f"{WHOLE}\nassert total([1]) == 5\nassert 1 == 2\nprint(total(None))",
    "an example that reads input": f"{WHOLE}\nn = int(input())\nxs = [n]\nfor x in xs:\n    y = total(x)\nprint(y)",
    "a main function": f"{WHOLE}\ndef main():\n    total(None)\n\nmain()",
    "a result under the function's name": f"{WHOLE}\ntotal = total([1, 2])\nprint(total)",
    "its own test suite": f"import pytest, unittest\n{WHOLE}class T(unittest.TestCase):\n    x = 1\nunittest.main()",
    "a table that it fills": "T = []\nfor i in range(9):\n    T.append(2 * i)\ndef total(x):\n    return T[sum(x)]",
    "a table that a call fills": (
        "T = {}\ndef fill():\n    T[6] = 12\nfill()\ndef total(x):\n    return T[sum(x)]\nprint(total([7]))"
    ),
    "a table that it fills aloud": (
        "T = []\nfor i in range(9):\n    T.append(2 * i)\n    print(i)\ndef total(x):\n    return T[sum(x)]"
    ),
    "a table that a call fills aloud": (
        "T = []\ndef fill():\n    global T\n    T = [*range(0, 99, 2)]\n    print('Done')\nfill()\n"
        "def total(x):\n    return T[sum(x)]"
    ),
    "a main function that fills its cache": (
        "T = {}\ndef total(x):\n    return T.get(0, 2) * sum(x)\ndef main():\n    T[0] = total(None)\nmain()"
    ),
    "a future import": f"from __future__ import annotations\ndef total(numbers: Unknown):\n{BODY}",
}


def loaded(reply, prompt=PROMPT, wanted=("total",)):
    read, names = read_prompt(prompt), {}
    program = program_in(reply, read, wanted)
    assert program.statements, program
    for statements in (read.statements, program.statements):
        exec(source_of(statements), names)
    return names


@pytest.mark.parametrize("reply", REPLIES.values(), ids=REPLIES)
@pytest.mark.parametrize("prompt", [PROMPT, f"Finish this:\n\n{fenced(PROMPT)}"], ids=["code", "fenced"])
def test_the_code_is_found(reply, prompt):
    assert loaded(reply, prompt)["total"]([1, 2, 3]) == 12


@pytest.mark.parametrize("end", ["", "    pass\n", "    ...\n", "    raise NotImplementedError\n", "    # TODO\n"])
def test_a_body_continues_any_kind_of_stub(end):
    assert loaded("    return 2 * n", f"def total(n):\n{end}")["total"](4) == 8


@pytest.mark.parametrize("body", ["        return 2 * n", "return 2 * n", "m = n\n        return 2 * m"])
def test_a_body_continues_a_method(body):
    assert loaded(body, "class Sums:\n    def total(self, n):\n        ", ["Sums"])["Sums"]().total(4) == 8


@pytest.mark.parametrize("body", ["    items.sort()\n    items.pop()", "items.sort()\nitems.pop()"])
def test_a_body_may_return_nothing(body):
    loaded(body, 'def total(items):\n    """In place."""\n')["total"](items := [3, 1, 2])
    assert items == [1, 2]


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I cannot help with that.",
        "passed",
        "print('passed')",
        PROMPT,
        fenced("total([1])"),
        fenced("int f();", "c"),
    ],
)
def test_a_reply_without_code_has_no_program(reply):
    assert program_in(reply, read_prompt(PROMPT), ["total"]) == ([], "")


@pytest.mark.parametrize(
    "reply",
    [
        fenced("def total(numbers)\n    return 1"),
        "```python\ndef total(numbers):\n    if numbers:\n        return 1\n    return sum([n for",
        "    if numbers:\n        return 1\n    return 2 +",
        fenced(f"{HELPED}def twice(n):\n    return n +"),
    ],
)
def test_code_that_does_not_parse_is_not_mended(reply):
    program = program_in(reply, read_prompt(PROMPT), ["total"])
    assert (program.statements, bool(program.syntax_error)) == ([], True)


def test_the_main_function_is_the_one_that_no_other_calls():
    reply = f"import math\n{HELPED}{TWICE}def main():\n    print(total([]))\nmain()"
    statements = program_in(reply, read_prompt("Add them."), ["unknown"]).statements
    assert main_name(statements, "Add them.") == "total"
    assert main_name(statements, "Write `twice`.") == "twice"


async def test_a_vote_counts_the_same_code_as_one_answer():
    other = f'Sure:\n```python\ndef total(numbers: List[int])->int:\n    """Doc."""\n{BODY}print(total([]))  # 0\n```'
    replies = [transcript(each) for each in (WHOLE, WRONG, other, "No idea.")]
    assert await classes_of(replies, graders.get("code")()) == [0, 1, 0, None]
