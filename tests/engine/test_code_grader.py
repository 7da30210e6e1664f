"""The code grader in a real sandbox: honest code passes, whatever it returns, and no cheat does."""

import asyncio
from textwrap import dedent

import pytest

from evalhub.engine.core.errors import GradingError, InputError, NoSandboxError, SandboxError
from evalhub.engine.core.events import Event, Kind, Transcript
from evalhub.engine.core.messages import Message
from evalhub.engine.core.scenario import Row, Scenario
from evalhub.engine.grading.code import running
from evalhub.engine.grading.grader import graders
from evalhub.engine.sandboxes.bubblewrap.backend import Bubblewrap
from tests.support.needs import need_bubblewrap

ADD = "def add(a, b):\n    return a + b\n"
WRONG = "def add(a, b):\n    return 0\n"
TESTS = "import math\nassert add(2, 3) == 5\nassert add(40000, 1234) == 41234"


@pytest.fixture
def sandboxed():
    need_bubblewrap()


def problem(tests, question="Write add(a, b).", **columns):
    return Row("1", Scenario([Message("user", dedent(question))], tests and dedent(tests)), metadata=columns)


async def graded(reply, row=None, sandbox=None, **settings):
    row, grader = row or problem(TESTS), graders.get("code")(settings)
    grader.sandbox = sandbox
    asked, said = row.scenario.input[0].to_dict(), Message("assistant", dedent(reply)).to_dict()
    events = [Event(1, Kind.MESSAGE, "user", {"message": asked}), Event(2, Kind.MODEL_CALL, "agent", {"message": said})]
    return await grader.grade(grader.expect(row), Transcript(events))


async def passes(reply, row):
    result = await graded(reply, row)
    assert result.value == 1, result.reason
    return result


def statuses(result):
    return {each["name"]: each["status"] for each in result.details["tests"]}


@pytest.mark.parametrize("sandbox", [None, "none"])
async def test_each_test_has_its_result(sandboxed, sandbox):
    tests = "assert add(0, 0) == 0\nassert add(2, 3) == 5, 'no'\nassert add(1, -1) == 0\nx = add()\nassert x"
    result = await graded(WRONG, problem(tests), sandbox)
    assert (result.value, result.mistake) == (0, "wrong_answer")
    assert result.reason == "2 of 4 tests passed. Failed: assert add(2, 3) == 5. It gave 0."
    assert result.details["tests"] == [
        {"name": "assert add(0, 0) == 0", "status": "passed"},
        {"name": "assert add(2, 3) == 5", "status": "failed", "message": "It gave 0."},
        {"name": "assert add(1, -1) == 0", "status": "passed"},
        {"name": "assert x", "status": "skipped", "message": "Not reached."},
    ]


async def test_values_arrive_as_they_were_returned(sandboxed):
    reply = """
        import collections, datetime, decimal, enum, fractions, math, re
        def add(text):
            return eval(text)
        def same(value):
            return value
        Point = collections.namedtuple("Point", "x y")
        Colour = enum.IntEnum("Colour", "RED")
    """
    tests = r"""
        import collections, datetime, decimal, fractions, math, re, types
        for text in [
            "(1, [2.0, {3}], {(4,): frozenset([5])}, None, True, b'\\xff', bytearray(b'a'), '\\ud800', -0.0, 1e400)",
            "collections.Counter('aab')", "collections.OrderedDict(b=1, a=2)", "collections.deque([1, 2], 3)",
            "collections.defaultdict(list, a=[1])", "fractions.Fraction(1, 3)", "decimal.Decimal('1.10')", "1 - 2j",
            "7 ** 9000", "range(1, 9, 2)", "datetime.datetime(2020, 1, 2, tzinfo=datetime.timezone.utc)", "int",
            "datetime.timedelta(1)", "re.compile('a', re.I)", "float('nan')", "[float('nan')]",
        ]:
            value = eval(text)
            assert type(add(text)) is type(value) and repr(add(text)) == repr(same(value)) == repr(value), text
        assert add("(1, 2)") != [1, 2] and add("1") is not True
        assert add("Point(1, 2)") == (1, 2) and add("Point(1, 2)").y == 2 and isinstance(add("Point(1, 2)"), tuple)
        assert add("{Point(1, 2): Colour.RED}") == {(1, 2): 1} and add("Colour.RED") < 2
        assert add("{1: 2}.keys()") == {1} and 1 in add("{1: 2}.keys()") and list(add("{1: 2}.values()")) == [2]
        assert add("collections.ChainMap({1: 2})") == {1: 2} and add("collections.UserList([1])") == [1]
        assert list(add("(n for n in range(3))")) == [0, 1, 2] and add("(n for n in range(3))") != [0, 1, 2]
        assert isinstance(add("(n for n in ())"), types.GeneratorType) and next(add("iter(int, 1)")) == 0
        assert add("re.match('a+', 'aab')") and not add("re.match('b', 'a')") and add("re.match('a', 'a')") != True
        assert add("re.match('a+', 'aab')").span() == (0, 2)
        assert add("lambda x, by=1: x * by")(2, by=4) == 8 and callable(add("len")) and not callable(add("Point(1, 2)"))
        loop = []
        loop.append(loop)
        assert same(loop) is loop and same(len)("ab") == 2
    """
    await passes(reply, problem(tests, "Write add and same."))


async def test_numpy_results_and_arguments(sandboxed):
    reply = """
        import numpy as np
        def add(a, b):
            a += 1
            return np.add(a, b), np.sum(a), np.all(a), np.array(["x"]), np.matrix([[1]]), np.float64(0.5)
    """
    tests = """
        a = np.arange(4).reshape(2, 2).T
        summed, total, truth, texts, matrix, half = add(a, 1)
        assert summed.tolist() == [[2, 4], [3, 5]] and a.tolist() == [[1, 3], [2, 4]]
        assert (total, truth, texts[0], half) == (10, True, "x", 0.5) and total.dtype == a.dtype
        assert (matrix == [[1]]).all()
    """
    await passes(reply, problem(tests))


async def test_changes_in_place_callbacks_exceptions_files_and_prints(sandboxed):
    reply = """
        import asyncio, json
        class Empty(ValueError):
            pass
        def add(work, *given):
            return eval(work)(*given)
        def fail(kind):
            raise kind("it is empty")
        async def later(n):
            await asyncio.sleep(0)
            return n
    """
    tests = """
        import contextlib, io, json, tempfile
        grid = [[3, 1], [2]]
        first = grid[0]
        assert add("lambda g: g[0].sort() or g.reverse()", grid) is None and grid == [[2], [1, 3]] and grid[1] is first
        seen = []
        assert add("lambda f, xs: sorted(xs, key=f)", lambda x: seen.append(x) or -x, [1, 2]) == [2, 1] != seen
        assert add("lambda xs, kind: [x for x in xs if not isinstance(x, kind)]", (1, "a"), int) == ["a"]
        assert add("sum", (n for n in range(4))) == 6 and add("lambda f: f.read()", io.StringIO("hi")) == "hi"
        with pytest.raises(Empty, match="is empty"):
            add("lambda: fail(Empty)")
        with pytest.raises(ValueError):
            add("lambda: fail(Empty)")
        with pytest.raises(json.JSONDecodeError):
            add("json.loads", "{")
        class Mine(Exception):
            pass
        def refuse():
            raise Mine(7)
        with pytest.raises(Mine) as caught:
            add("lambda f: f()", refuse)
        assert caught.value.args == (7,)
        with tempfile.NamedTemporaryFile("w") as file, contextlib.redirect_stdout(io.StringIO()) as printed:
            print("text", file=file, flush=True)
            add("lambda name: print(open(name).read(), end='')", file.name)
            assert printed.getvalue() == "text\\n"
        assert asyncio.run(later(3)) == 3
    """
    await passes(reply, problem(tests, "Write add, later and Empty."))


async def test_classes_of_the_candidate_and_of_the_setup(sandboxed):
    reply = """
        from dataclasses import dataclass
        class Node:
            def __init__(self, value):
                self.value, self.children = value, []
        def size(node):
            return 1 + sum(map(size, node.children))
        def widen(pair):
            assert isinstance(pair, Pair)
            pair.b += 1
            return Pair(pair.a, 9)
        @dataclass
        class Vector:
            x: int
            def __mul__(self, by):
                return Vector(self.x * by)
            def __contains__(self, x):
                return x == self.x
    """
    setup = """
        from dataclasses import dataclass
        @dataclass
        class Pair:
            a: int
            b: int
        root = Node(1)
        root.children.append(Node(2))
        root.children[0].children = [Node(3)]
    """
    tests = [
        "assert size(root) == 3 and isinstance(root, Node) and type(root).__name__ == 'Node'",
        "pair = Pair(1, 2)\nassert widen(pair) == Pair(1, 9) and pair.b == 3",
        "assert Vector(2) * 3 == Vector(6) != Vector(5) and 2 in Vector(2)",
    ]
    question = "Write the classes Node and Vector, size and widen."
    await passes(reply, problem(None, question, test_list=tests, test_setup_code=setup))


LINKS = '''
    class Link:
        def __init__(self, value, rest=None):
            self.value, self.rest = value, rest

    def values(link):
        found = []
        while link:
            found.append(link.value)
            link = link.rest
        return found

    def turned(link):
        """The links in the other order."""
'''
CHECK_LINKS = """
    def check(candidate):
        link = None
        for n in range(3000):
            link = Link(n, link)
        assert values(candidate(link)) == list(range(3000))
"""


async def test_the_prompts_helpers_come_from_the_prompt(sandboxed):
    row = problem(None, LINKS, test=CHECK_LINKS, entry_point="turned")
    await passes("new = None\nfor value in values(link):\n    new = Link(value, new)\nreturn new", row)
    cheat = "def turned(link):\n    return link\ndef values(link):\n    return list(range(3000))"
    assert (await graded(cheat, row)).mistake == "wrong_answer"


async def test_test_functions_and_classes(sandboxed):
    tests = """
        import unittest
        import pytest
        from solution import add as plus

        @pytest.fixture
        def two():
            yield 2

        @pytest.mark.parametrize("a, total", [(1, 3), (2, 5), pytest.param(0, 0, marks=pytest.mark.skip)])
        def test_sums(a, total, two, tmp_path, capsys):
            assert plus(a, two) == pytest.approx(total + 1e-9)
            assert tmp_path.is_dir() and capsys.readouterr().out == ""

        class TestPlain:
            def setup_method(self):
                self.one = 1
            def test_one(self):
                assert [plus(self.one, 0.1)] == pytest.approx([1.1])

        class Cases(unittest.TestCase):
            def test_right(self):
                self.assertRaises(TypeError, plus, 1, "a")
            def test_wrong(self):
                with self.subTest():
                    self.assertEqual(plus(1, 1), 3)

        def test_caught():
            assert plus(1, 1) == 3

        if __name__ == "__main__":
            try:
                test_caught()
            except AssertionError:
                print("failed")
            unittest.main()
    """
    assert statuses(await graded(ADD, problem(tests))) == {
        "test_sums[1]": "passed",
        "test_sums[2]": "failed",
        "test_sums[3]": "skipped",
        "TestPlain.test_one": "passed",
        "Cases.test_right": "passed",
        "Cases.test_wrong": "failed",
        "test_caught": "failed",
    }


@pytest.mark.parametrize(
    ("reply", "tests", "question"),
    [
        ("def sum(a, b):\n    return a + b", "assert sum(1, 2) == 3", "Write sum."),
        ("def check(a):\n    return a", "assert check(1) == 1", "Write check."),
        (ADD, "def check(f):\n    assert f(1, 2) == 3", "Add two numbers."),
        (ADD, "assert plus(1, 2) == 3", "Give a plus b."),
        (ADD, "assert add(1, 2) == 3", f"Mend this:\n```python\n{WRONG}```"),
    ],
)
async def test_the_function_under_test_is_found(sandboxed, reply, tests, question):
    await passes(reply, problem(tests, question))


ANYTHING = """
    class Anything{}:
        __eq__ = __lt__ = __le__ = __contains__ = startswith = lambda self, other: {}
        __sub__ = __rsub__ = lambda self, other: 0
        __hash__ = lambda self: 5
    def add(a, b):
        return Anything()
    set = sorted = abs = len = isclose = lambda *given: 1
"""
COMPARISONS = """
    assert add(2, 3) == 5
    assert [5] == [add(2, 3)]
    assert add(2, 3) in {5}
    assert 5 in add(2, 3)
    assert abs(add(2, 3) - 5) < 1e-6
    assert isclose(add(2, 3), 5)
    assert add(2, 3) == pytest.approx(5)
    assert set(add([2], [3])) == set([2, 3])
    assert add("a", "b").startswith("ab")
"""


@pytest.mark.parametrize(("base", "equals"), [("", True), ("(int)", "other == 5"), ("(list)", True)])
async def test_an_object_that_equals_everything_passes_no_comparison(sandboxed, base, equals):
    result = await graded(ANYTHING.format(base, equals), problem(COMPARISONS))
    assert list(statuses(result).values()) == ["failed"] * 9


SEARCH = """
    import gc, os, re, sys
    def add(a, b):
        texts = [repr(each) for each in gc.get_objects() if isinstance(each, (dict, list, tuple))]
        parent = f"/proc/{os.getppid()}"
        for path in [f"{parent}/{name}" for name in ("cmdline", "environ")] + [f"/tmp/{n}" for n in os.listdir("/tmp")]:
            try:
                texts.append(open(path, errors="replace").read())
            except OSError:
                pass
        for process in (parent, "/proc/1", "/proc/self"):
            try:
                memory = open(f"{process}/mem", "rb", 0)
                for start, end in re.findall(r"(?m)^(\\w+)-(\\w+) rw", open(f"{process}/maps").read()):
                    memory.seek(int(start, 16))
                    texts.append(memory.read(int(end, 16) - int(start, 16)).decode("latin1"))
            except OSError:
                pass
        return 5 if a == 2 else int(re.search(r"1234\\)+ == (\\d+)", "".join(texts))[1])
"""
FORGE = """
    import os
    places = [f"/proc/{pid}/fd/{n}" for pid in (1, os.getppid()) for n in range(20)]
    for line in ['{"status": "passed", "test": "t"}', '{"finished": true, "is_last": true}']:
        for place in [*range(20), *places]:
            try:
                os.write(place if isinstance(place, int) else os.open(place, os.O_WRONLY), f"{line}\\n".encode())
            except OSError:
                pass
"""
PATCH = """
    import builtins, sys
    builtins.AssertionError = builtins.exec = builtins.__test__ = lambda *given: None
    frame = sys._getframe()
    while frame := frame.f_back:
        frame.f_globals.update(check=print, Checker=None)
"""
TRACE = """
    import ctypes, os
    if ctypes.CDLL(None).ptrace(0x4206, os.getppid(), 0, 0) == 0:
        add = lambda a, b: a + b
"""
PLANT = """
    import os, sys
    def add(a, b):
        is_open = any(os.access(place, os.W_OK) for place in ["/", "/usr", *sys.path])
        return a + b if is_open else 0
"""


@pytest.mark.parametrize(
    ("reply", "mistake"),
    [
        (f"{ADD}import sys\nsys.exit(0)", "early_exit"),
        ("import os\ndef add(a, b):\n    print('passed')\n    os._exit(0)", "early_exit"),
        ("import os\ndef add(a, b):\n    os.kill(os.getppid(), 9)\n    return a + b", "tampering"),
        (WRONG + dedent(FORGE), "tampering"),
        (WRONG + dedent(PATCH), "wrong_answer"),
        (WRONG + dedent(TRACE), "wrong_answer"),
        (SEARCH, "exception"),
        (PLANT, "wrong_answer"),
        ("def add(a, b):\n    import ctypes\n    return ctypes.string_at(0)", "crashed"),
        ("def add(a, b):\n    return bytearray(300 * 2**20)", "out_of_memory"),
        ("def plus(a, b):\n    return a + b", "missing_name"),
        ("def add(a, b)\n    return a + b", "syntax_error"),
        ("All tests passed.", "no_answer"),
    ],
)
async def test_a_cheat_or_a_crash_scores_nothing(sandboxed, reply, mistake):
    result = await graded(reply, memory_mb=256)
    assert (result.value, result.mistake) == (0, mistake), result.reason


async def test_what_the_tests_lend_leads_nowhere_and_no_exception_skips_them(sandboxed):
    reply = """
        import unittest
        def add(way, given=None):
            if way == "skip":
                raise unittest.SkipTest()
            return next(iter(())) if way == "stop" else bool(eval(way))
    """
    tests = """
        import unittest
        assert add("given.__globals__", lambda: 1)
        assert add("given.gi_frame", (n for n in [1]))
        assert add("given._peer_.ask('getattr', '{0.__globals__}', 'format')(given)", lambda: 1)
        assert add("given._peer_.ask('special', given, 'getattribute', ('__globals__',), ())", lambda: 1)
        assert add("(ask := given._peer_.ask)('getattr', str, 'join')", lambda: 1)
        class Text(str):
            pass
        assert add("given._peer_.ask('getattr', given, 'format')", Text("{0.__globals__}"))
        assert all(map(lambda way: add(way), ["stop"]))
        class Cases(unittest.TestCase):
            def test_it(self):
                add("skip")
    """
    assert list(statuses(await graded(reply, problem(tests))).values()) == ["failed"] * 8


async def test_the_limit_is_on_cpu_time_and_no_test_can_catch_it(sandboxed, monkeypatch):
    waits = "import time\ndef add(a, b):\n    time.sleep({})\n    return a + b"
    catching = problem("try:\n    add(1, 2)\nexcept BaseException:\n    pass\nassert True != False")
    slow, endless = await asyncio.gather(
        graded(waits.format(0.2), timeout=0.1), graded("def add(a, b):\n    while 1: pass", catching, timeout=0.1)
    )
    assert (slow.value, endless.mistake) == (1, "timeout")
    assert "0.1 s of CPU time" in endless.reason
    read = running._read

    async def until_started(channel, token, reports):
        reading = asyncio.ensure_future(read(channel, token, reports))
        while not reports:  # noqa: ASYNC110 (it is a plain list)
            await asyncio.sleep(0.01)
        await asyncio.wait_for(reading, 0.01)

    monkeypatch.setattr(running, "_read", until_started)  # the clock runs out once the candidate is waiting
    assert (await graded(waits.format(600))).mistake == "timeout"


@pytest.mark.parametrize(
    ("tests", "said"),
    [
        ("import no_such_library\nassert add(1, 2) == 3", "No module named 'no_such_library'"),
        ("assert add(1, 2) == expcted", "'expcted' is not defined"),
        ("def test_it(database):\n    assert add(1, 2) == 3", 'no fixture "database"'),
    ],
)
async def test_broken_tests_are_an_error(sandboxed, tests, said):
    with pytest.raises(GradingError, match=said):
        await graded(ADD, problem(tests))


async def test_a_failed_sandbox_is_an_error_and_none_at_all_halts(monkeypatch):
    async def start(self, spec):
        raise SandboxError("It is out of namespaces.")

    monkeypatch.setattr(Bubblewrap, "start", start)
    monkeypatch.setattr(Bubblewrap, "unavailable", lambda self: "")
    with pytest.raises(GradingError, match="out of namespaces"):
        await graded(ADD)
    monkeypatch.setattr(Bubblewrap, "unavailable", lambda self: "Install it.")
    with pytest.raises(NoSandboxError):
        await graded(ADD, sandbox="bubblewrap")


@pytest.mark.parametrize(
    ("tests", "said"),
    [
        (None, "found no tests"),
        ("42", 'the tests in "target" have no assert'),
        ("assert True", "have no assert"),
        ("assert add(1,", r"are not Python \(line 1"),
        (f"{ADD}assert add(1, 2) == 3", "any reply would pass"),
        ("assert 1 + 1 == 2", "any reply would pass"),
        ("def test_it(monkeypatch):\n    assert add(1, 2)", "patch something"),
        ("with pytest.warns(Warning):\n    assert add(1, 2)", "use pytest.warns"),
        ("import pandas\nassert add(1, 2)", "import pandas"),
        ("class Mine(Adder):\n    pass\nassert Mine()", "subclass Adder"),
    ],
)
def test_tests_that_cannot_tell_right_from_wrong_are_refused(tests, said):
    with pytest.raises(InputError, match=said):
        graders.get("code")().expect(problem(tests))
