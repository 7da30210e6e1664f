"""The files that the stories read, and the scripted model that answers them."""

import json
import shutil
from pathlib import Path

from tests.support.scripted import add_up, sums, verdict

FIXTURES = Path(__file__).parents[1] / "fixtures"
QUIZ = [{"id": f"q{n}", "input": f"Which is item {n}?\nA) red\nB) green", "target": "AB"[n % 2]} for n in range(4)]
WORLD = {
    "input": "Tidy my contacts.",
    "world": {"apps": {"Contacts": {}}, "events": [{"say": "Done.", "mentions": []}]},
}
FILES = {
    "sums.jsonl": "".join(f"{json.dumps(row)}\n" for row in sums(4)),
    "quiz.jsonl": "".join(f"{json.dumps(row)}\n" for row in QUIZ),
    "problems.jsonl": "".join(
        json.dumps({"question": f"What is {n} + 1?", "answer": f"#### {n + 1}"}) + "\n" for n in (1, 2)
    ),
    "world.jsonl": json.dumps(WORLD),
    "sheet.csv": "Question;Label;Topic\nOne?;1;easy\nTwo?;2;hard\n",
    "said.csv": "Prompt,Completion,Answer\nSum?,It is 5,5\nSum?,6,5\n",
    "labels.csv": "rollout,criterion,verdict\n3,2,met\n4,3,not_met\n",
    "chats.jsonl": "".join(f'{{"input": "Task {n}", "output": "Done", "score": {n % 2}}}\n' for n in range(4)),
    "kind.yaml": "description: Manners\ncriteria: [It is kind, {text: It is rude, weight: -1}]\n",
    "tasks/greet/task.toml": "[metadata]\ndifficulty = 'easy'\n",
    "tasks/greet/instruction.md": "Greet.\n",
    "tasks/greet/tests/test.sh": "echo 1 > /logs/verifier/reward.txt\n",
    "tasks/render/task.toml": "[environment]\ngpus = 1\n",
    "ferry.md": "The ferry leaves at nine.\n",
}
DRAFTS = {
    "questions": [{"question": "When does the ferry leave?", "answer": "nine", "quote": "leaves at nine"}],
    "modes": [{"name": "Off by one", "description": "The assistant is one out."}],
    "criteria": [{"criterion": "It says Bergen.", "category": "Essential"}],
}


def write_files(folder):
    folder.mkdir()
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    shutil.copy(FIXTURES / "inspect" / "team-0.3.298.eval", folder / "team.eval")


def answer(call):
    """The model's name says what it does. The reply depends on the call alone, so their order does not matter."""
    if call.path.endswith("/hook"):  # it is also the stories' webhook
        return "Received."
    name = call.body["model"]
    if name == "judge":
        return verdict("not_met" if "It is 105" in str(call.body) else "met", [2])
    if name in DRAFTS:
        return verdict("met") if '"verdict"' in str(call.body) else json.dumps({name: DRAFTS[name]})
    if name == "varying":
        return f"It is {101 + call.body['seed'] % 2}."
    return add_up(call)
