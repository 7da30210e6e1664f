import json

import pytest

from evalhub.engine.core.errors import InputError
from evalhub.engine.grading.grader import graders
from evalhub.engine.grading.ifeval.language import count_capital_words, count_sentences
from tests.support.needs import public_data
from tests.support.values import lines, read, row, transcript


async def followed(reply, kinds, arguments=None):
    task, grader = row(None), graders.get("ifeval")()
    task.metadata = {"instruction_id_list": kinds, "kwargs": arguments}
    return await grader.grade(grader.expect(task), transcript(reply))


async def test_every_verdict_on_gpt4s_replies_is_the_reference_checkers():
    names = ("input_data", "input_response_data_gpt4_20231107_145030", "expected_verdicts")
    files = [map(json.loads, public_data(f"ifeval/{name}.jsonl").read_bytes().splitlines()) for name in names]
    for asked, said, expected in zip(*files, strict=True):
        result = await followed(said["response"], asked["instruction_id_list"], asked["kwargs"])
        assert result.details == {"strict": expected["strict"], "loose": expected["loose"]}, asked["key"]


async def test_loose_forgives_a_first_line_and_asterisks_and_instructions_are_counted():
    kinds = ["startend:quotation", "punctuation:no_comma", "detectable_format:title"]
    result = await followed('Here it is:\n**"No commas"**', kinds)
    assert (result.value, result.mistake) == (0, "quotation")
    assert result.metrics == {
        "prompt_strict": (0, 1),
        "prompt_loose": (0, 1),
        "instruction_strict": (1, 3),
        "instruction_loose": (2, 3),
    }


@pytest.mark.parametrize("reply", ["", " \n", "<think>No comma so far"])
async def test_a_blank_reply_follows_nothing(reply):
    assert (await followed(reply, ["punctuation:no_comma"])).details == {"strict": [False], "loose": [False]}


async def test_padded_arguments_are_dropped_also_where_a_cell_holds_them_as_text():
    arguments = json.dumps([{"num_words": 3.0, "relation": "less than", "keyword": None, "num_bullets": None}])
    scores = [
        (await followed(said, "['length_constraints:number_words']", arguments)).value for said in ("a b", "a b c")
    ]
    assert scores == [1, 0]


@pytest.mark.parametrize(
    ("kinds", "arguments", "cause"),
    [
        (None, None, 'needs "instruction_id_list"'),
        (["count:vowels"], [{}], '"count:vowels" is not one of IFEval\'s instructions'),
        (["punctuation:no_comma"], [{}, {}], "an object for each of its 1 instruction"),
        (["length_constraints:number_words"], [{"num_words": 5, "relation": None}], "relation: Field required"),
        (["length_constraints:number_words"], [{"num_words": 5, "relation": "at most"}], "'less than' or 'at least'"),
        (["language:response_language"], [{"language": "Klingon"}], "language: should be one of af, ar"),
    ],
)
async def test_an_instruction_that_cannot_be_checked_is_refused(kinds, arguments, cause):
    with pytest.raises(InputError, match=cause):
        await followed("Hello", kinds, arguments)


@pytest.mark.parametrize(
    ("text", "sentences", "capitals"),
    [
        ("Dr. Lee met J. Smith in the U.S. on Jan. 5 at 3.30 p.m. They left.", 2, 2),
        ('"Really?!" she asked. Wait... what', 3, 0),
        ("Steps:\n1. Mix it.\n2. Bake it.", 4, 0),
        ("# A title\n\n- one\n- two", 1, 1),
        ("**NOTE:** I DON'T see a WELL-KNOWN one.", 1, 5),
    ],
)
def test_sentences_and_capital_words_are_counted_as_nltk_counts_them(text, sentences, capitals):
    assert (count_sentences(text), count_capital_words(text)) == (sentences, capitals)


def test_a_file_of_ifeval_rows_gets_the_grader_by_default():
    asked = {"key": 1, "prompt": "No commas.", "instruction_id_list": ["punctuation:no_comma"], "kwargs": [{}]}
    suite = read("mine.jsonl", lines(asked))
    assert (suite.grader, suite.notes) == ("ifeval", [])
