"""How well a real vision model answers questions about drawn pictures, against chance and against no picture.

    python -m benchmarks.pictures [--model local/OWNER/NAME] [--template TEXT] [--draw FILE.jsonl]

Each of the 24 pictures has a question with four options, and each letter is right six times, so chance is 25%.
The control is the same run with a blank picture in every row. With --draw, the suite is only written, to be uploaded.
"""

import io
import json
import random
from collections.abc import Iterator
from pathlib import Path

from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from benchmarks.processes import environment_for, evalhub, parser_for, scratch_folder
from evalhub.engine.core.images import Image

SIDE = 384
EACH = 6
TEMPLATE = "{input}\n{choices}\nAnswer with the letter."
COLOURS = ["red", "green", "blue", "yellow", "purple", "orange"]
SHAPES = ["circle", "square", "triangle", "hexagon"]
QUESTIONS = {
    "colour": ("What colour is the shape?", COLOURS),
    "shape": ("Which shape is this?", SHAPES),
    "digit": ("Which digit is written here?", list("23456789")),
    "count": ("How many circles are there?", list("12345")),
}


def draw(kind: str, answer: str, chance: random.Random) -> Pillow.Image:
    pen = ImageDraw.Draw(picture := Pillow.new("RGB", (SIDE, SIDE), "white"))
    colour = answer if kind == "colour" else chance.choice(COLOURS[:3])
    centre = (SIDE // 2 + chance.randint(-40, 40), SIDE // 2 + chance.randint(-40, 40))
    if kind == "digit":
        pen.text(centre, answer, colour, ImageFont.load_default(240), "mm")
    elif kind == "count":
        for cell in chance.sample(range(9), int(answer)):
            pen.circle((64 + 128 * (cell % 3), 64 + 128 * (cell // 3)), 40, colour)
    elif (shape := answer if kind == "shape" else chance.choice(SHAPES)) == "circle":
        pen.circle(centre, 110, colour)
    else:
        pen.regular_polygon((centre, 130), {"triangle": 3, "square": 4, "hexagon": 6}[shape], fill=colour)
    return picture


def rows(is_blank: bool) -> Iterator[dict[str, object]]:
    chance = random.Random(0)
    places = chance.sample([0, 1, 2, 3] * EACH, 4 * EACH)
    for kind, (question, answers) in QUESTIONS.items():
        for number in range(EACH):
            answer, place = answers[number % len(answers)], places.pop()
            choices = chance.sample([each for each in answers if each != answer], 3)
            choices.insert(place, answer)
            picture = draw(kind, answer, chance)
            (Pillow.new("RGB", picture.size, "white") if is_blank else picture).save(file := io.BytesIO(), "PNG")
            row = {"id": f"{kind}-{number + 1}", "input": question, "choices": choices, "target": "ABCD"[place]}
            yield row | {"tags": [kind], "image": Image.of(file.getvalue()).url}


def write(path: Path, is_blank: bool = False) -> Path:
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows(is_blank)))
    return path


def main() -> None:
    model = "local/HuggingFaceTB/SmolVLM-256M-Instruct"
    options = parser_for(__doc__, model=model, template=TEMPLATE, draw="").parse_args()
    if options.draw:
        write(Path(options.draw))
        return
    with scratch_folder() as folder:
        for name in ("pictures", "blank"):
            suite = write(folder / f"{name}.jsonl", name == "blank")
            flags = ["--model", options.model, "--template", options.template]
            summary = evalhub(environment_for(folder), "run", suite, *flags)
            score = summary["score"]
            print(
                f"{name}: {score['mean']:.1%} ({score['low']:.1%} to {score['high']:.1%}), {summary['unread']} unread"
            )


if __name__ == "__main__":
    main()
