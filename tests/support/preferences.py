"""A scripted pairwise judge, with the logprobs that a server gives."""

import json
import math
import re

from tests.support.scripted import Raw, chat
from tests.support.wire import responses_body


def replies_in(prompt):
    """The two replies that a judge is shown, in order."""
    return re.findall(r"=== (?:first|second) reply \w+ begins ===\n\[1\] assistant:\n(.*?)\n=== ", prompt, re.DOTALL)


def winner(word):
    return json.dumps({"reason": "They differ.", "winner": word})


def weighted(word, provider="openai-compatible", **chances):
    """A verdict whose winner's token has these probabilities. Its reason names a winner too, which must not count."""
    pieces = ['{"reason": "Not \\"winner\\": \\"', word, '\\" but', '", "', "winner", '": "', word, '"}']
    tokens = [{"token": piece, "logprob": 0.0, "top_logprobs": [{"token": "tie", "logprob": -1}]} for piece in pieces]
    top = [{"token": token, "logprob": math.log(chance)} for token, chance in chances.items()]
    tokens[-2] = {"token": word, "logprob": math.log(chances[word]), "top_logprobs": top}
    if provider == "openai":
        part = {"type": "output_text", "text": "".join(pieces), "logprobs": tokens}
        return Raw(responses_body({"type": "message", "content": [part]}))
    reply = chat("".join(pieces))
    reply.body["choices"][0]["logprobs"] = {"content": tokens}
    return reply
