"""The events of a rollout of a coding task, for tests of what shows them."""

import json

from evalhub.engine.core.events import Kind
from evalhub.engine.core.messages import Message, ToolCall
from evalhub.engine.formats.traces.conversation import Conversation

HUNK = "@@ -7,3 +7,3 @@ def total(prices):\n     tax = 0.2\n"
HUNK += "-    return sum(prices)\n+    return sum(prices) * (1 + tax)\n \n"
PRINTED = "collecting 1/2\rcollected 2/2 \n\x1b[31mFAILED\x1b[0m test_total\n"
GUARD = "It configures pytest, so the tests kept the original."


def use(talk, name, result, terminal=None, **arguments):
    talk.reply(Message("assistant", tool_calls=[ToolCall(f"c{len(talk.events)}", name, json.dumps(arguments))]))
    event = talk.tell(Message("tool", result, tool_call_id=f"c{len(talk.events) - 2}"))
    event.body.update({"terminal": terminal} if terminal else {})


def shell(talk, command, result, status=0, **more):
    use(talk, "bash", result, {"command": command, "status": status, **more}, command=command)


def coding_events(text="", tests=3, files=0, rounds=1, passes=False):
    """Commands are events 3, 5 and 7, an edit 9, and a side call 10. The last two are the changes and the tests.

    `text` is put in each place that holds recorded text.
    """
    talk = Conversation("scripted")
    talk.tell(Message("user", "Add tax to the total."))
    for _ in range(rounds):
        shell(talk, f"pytest -q {text}", PRINTED + text, 1)
        shell(talk, "seq 100", "".join(f"{number}\n" for number in range(1, 101)))
        shell(talk, "sleep 999", "", None, timed_out=True)
        edit = {"old_str": "tax = 0.2\nreturn total", "new_str": f"tax = 0.2\nreturn total * (1 + tax){text}"}
        use(talk, "editor", "Edited.", command="replace", path=f"/app/cart.py{text}", **edit)
    talk.aside("agent:side call", None, "scripted").reply(Message("assistant", "Adding tax"), {"thread": "side"})
    talk.aside("agent:compaction", None, "scripted").reply(
        Message("assistant", "So far: tax."), {"thread": "compaction"}
    )
    talk.reply(Message("assistant", "Done."))
    changes = [
        {"path": f"/app/cart.py{text}", "change": "modified", "diff": f"{HUNK}+{text}\n" if text else HUNK},
        {"path": "/app/logo.png", "change": "added", "diff": "", "omitted": f"binary{text}"},
        {"path": "/app/conftest.py", "change": "added", "diff": "@@ -0,0 +1 @@\n+cheat()\n", "guard": GUARD + text},
        *(
            {"path": f"/app/m{n}.py", "change": "deleted", "diff": "@@ -1,60 +0,0 @@\n" + f"-line of m{n}\n" * 60}
            for n in range(files)
        ),
    ]
    last = {"status": "passed"} if passes else {"status": "failed", "message": f"assert 10 == 12{text}"}
    results = [
        *({"name": f"test_{n}", "status": "passed"} for n in range(tests - 1)),
        {"name": f"test_total{text}", **last},
    ]
    report = {"step": text, "rewards": {f"reward{text}": float(passes)}, "tests": results, "in_place": True}
    report |= {"output": f"\x1b[1mran in 0.{tests}s\x1b[0m{text}", "guards": [f"conftest.py was withheld.{text}"]}
    talk.add(Kind.SPAN, "world", {"text": "The changed files", "changes": changes}, name="changes")
    talk.add(Kind.SPAN, "judge:verifier", {"text": "The tests", "verification": report}, name="verification")
    return talk.events
