"""`evalhub run --likelihood` against lm-evaluation-harness: the options that each picks, and the time that each takes.

    python -m benchmarks.likelihood [--data MMLU_PRO.jsonl.gz] [--rows 200] [--shots 0] [--of letters,texts]

Both are whole processes on the CPU, in float32, with the same threads, torch and transformers. EvalHub builds its
prompts by its defaults, and the peer is given the same texts, written out here. --data is JSON Lines with MMLU-Pro's
columns, of which the shortest rows with four options are taken. Without it the rows are sums. Without --peer, lm-eval
is installed from PyPI into a temporary environment.
"""

import gzip
import json
import random
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any, NamedTuple

from huggingface_hub import snapshot_download

from benchmarks.processes import (
    Measured,
    compile_clone,
    environment_for,
    install_peer,
    measure,
    median_and_range,
    parser_for,
    scratch_folder,
)

LM_EVAL = "lm-eval[hf]==0.4.13"
LETTERS = "ABCD"


class Question(NamedTuple):
    text: str
    options: list[str]
    right: int

    def prompt(self, of: str) -> str:
        listed = "".join(f"{letter}. {option}\n" for letter, option in zip(LETTERS, self.options, strict=True))
        return f"{self.text}\n{listed}Answer:" if of == "letters" else f"Question: {self.text}\nAnswer:"

    def scored(self, of: str) -> list[str]:
        return list(LETTERS) if of == "letters" else self.options


def published(path: Path) -> list[Question]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        found = {
            row["question"].strip(): ([each.strip() for each in row["options"] if each != "N/A"], row["answer_index"])
            for row in map(json.loads, lines)
        }
    questions = [Question(text, options, right) for text, (options, right) in found.items() if len(options) == 4]
    return sorted(questions, key=lambda each: len(each.prompt("letters")))


def sums(count: int) -> list[Question]:
    chance, questions = random.Random(0), []
    for first in chance.sample(range(10, 10 + 10 * count), count):
        totals, right = chance.sample(range(first + 2, first + 40), 4), chance.randrange(4)
        text = f"A shelf has {first} books, and {totals[right] - first} more are added. How many are there?"
        questions.append(Question(text, [f"{total} books" for total in totals], right))
    return questions


def write_rows(folder: Path, questions: list[Question], examples: list[Question], of: str) -> tuple[Path, Path]:
    """The suite for EvalHub, and the finished prompts for the peer."""
    shots = [(each.prompt(of), each.scored(of)[each.right]) for each in examples]
    turns = [
        {"role": role, "content": text}
        for shot in shots
        for role, text in zip(("user", "assistant"), shot, strict=True)
    ]
    start = "".join(f"{asked} {answer}\n\n" for asked, answer in shots)
    ours, theirs = [], []
    for number, each in enumerate(questions):
        messages = [*turns, {"role": "user", "content": each.text}]
        ours.append({"id": str(number), "input": messages, "choices": each.options, "target": LETTERS[each.right]})
        theirs.append({"context": start + each.prompt(of), "options": each.scored(of), "right": each.right})
    (suite := folder / f"{of}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ours))
    (prompts := folder / f"{of}.json").write_text(json.dumps(theirs))
    return suite, prompts


def install_lm_eval(folder: Path) -> Path:
    """The peer's environment sees this one's packages, so that both sides have one torch and one transformers."""
    commands = install_peer(folder, "pip")
    [packages] = commands.parent.glob("lib/*/site-packages")
    (packages / "shared.pth").write_text(sysconfig.get_path("purelib"))
    subprocess.run([commands / "pip", "install", "--quiet", LM_EVAL], check=True)
    return commands


def report_agreement(summary: dict[str, Any], export: bytes, peer: dict[str, Any], scored: list[list[str]]) -> None:
    rollouts = sorted(map(json.loads, export.splitlines()), key=lambda each: int(each["scenario"]))
    ours = [[option["logprob"] for option in each["likelihoods"]] for each in rollouts]
    for metric, length in {"acc": lambda text: 1, "acc_norm": len}.items():
        picks = [
            [max(range(4), key=lambda n: logprobs[n] / length(texts[n])) for logprobs in sides]
            for texts, *sides in zip(scored, ours, peer["logprobs"], strict=True)
        ]
        means = f"{summary['scores'][metric]['mean']:.3f} against {peer['means'][metric]:.3f}"
        print(f"  {metric}: the same option on {sum(a == b for a, b in picks)} of {len(picks)} rows, {means}")
    gaps = (abs(a - b) for pair in zip(ours, peer["logprobs"], strict=True) for a, b in zip(*pair, strict=True))
    print(f"  The largest difference in a log-probability: {max(gaps):.1e}")


def report_times(pairs: list[tuple[Measured, Measured]]) -> None:
    for name, side in zip(("EvalHub", "lm-eval"), zip(*pairs, strict=True), strict=True):
        print(f"  {name}:", "; ".join(f"{each.cpu:.1f} CPU s, {each.wall:.1f} s, {each.mib:.0f} MiB" for each in side))
    cpu, wall = ([getattr(theirs, clock) / getattr(ours, clock) for ours, theirs in pairs] for clock in ("cpu", "wall"))
    print(f"  Faster by {median_and_range(cpu, 2)} in CPU time, and {median_and_range(wall, 2)} by the clock")


def main() -> None:
    model = "HuggingFaceTB/SmolLM2-135M"
    parser = parser_for(__doc__, model=model, rows=200, shots=0, of="letters,texts", threads=1, batch_size=4, repeats=1)
    parser.add_argument("--data", type=Path, help="JSON Lines with question, options and answer_index")
    parser.add_argument("--peer", type=Path, help="the bin folder of an environment that has lm-eval")
    options = parser.parse_args()
    found = published(options.data) if options.data else sums(options.rows + options.shots)
    questions, examples = found[: options.rows], found[options.rows :][: options.shots]
    weights = snapshot_download(options.model, allow_patterns=["*.json", "*.txt", "model*.safetensors"])
    threads = dict.fromkeys(("OMP_NUM_THREADS", "EVALHUB_LOCAL_THREADS"), str(options.threads))
    compile_clone()
    with scratch_folder() as folder:
        peer, result = options.peer or install_lm_eval(folder), folder / "result.json"
        measure(["evalhub", "list"], environment_for(folder / "empty"))
        for of in options.of.split(","):
            (suite, prompts), pairs = write_rows(folder, questions, examples, of), []
            run = [
                "evalhub",
                "run",
                str(suite),
                "--model",
                f"local/{weights}",
                "--model-option",
                "device=cpu",
                "--json",
            ]
            loop = ["benchmarks.lm_eval_loop", str(prompts), weights, str(options.batch_size), str(result)]
            for repeat in range(options.repeats):
                environment = environment_for(shutil.copytree(folder / "empty", folder / f"{of}-{repeat}")) | threads
                ours = measure([*run, "--likelihood", "--likelihood-of", of], environment)
                pairs.append((ours, measure(loop, environment, peer / "python")))
            summary = json.loads(ours.output)
            export = measure(["evalhub", "export", str(summary["id"]), "--format", "rollouts"], environment).output
            print(f"{len(questions)} rows, by {of}, with {len(examples)} shots:")
            report_agreement(summary, export, json.loads(result.read_text()), [each.scored(of) for each in questions])
            report_times(pairs)


if __name__ == "__main__":
    main()
