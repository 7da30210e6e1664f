"""The clouds' errors whose HTTP status would put them in the wrong class of failure."""

import re

from evalhub.engine.providers.error_bodies import ErrorBody

# By an error's codes and message: the statuses that it comes with, and the one that other servers give it. In a
# stream the status is 200.
_MEANINGS = [
    (statuses, re.compile(words, re.IGNORECASE), usual)
    for statuses, words, usual in (
        ((200, 429), r"too many (tokens|requests) per day", 402),
        (
            (400, 403),
            r"ExpiredToken|UnrecognizedClient|InvalidSignature|IncompleteSignature|MissingAuthenticationToken|"
            r"token\b.{0,40}\b(expired|is invalid)|API key is valid|pass a valid API key|invalid API key",
            401,
        ),
        ((200, 400), r"ThrottlingException|ServiceQuotaExceeded|too_many_requests|no_capacity", 429),
        (
            (400,),
            r"model identifier is invalid|on-demand throughput isn.t supported|supported on this route|"
            r"does not support the \W?/|doesn.t support the model|unknown_model|unavailable_model|DeploymentNotFound|"
            r"OperationNotSupported|requested operation is unsupported|unexpected model name format|"
            r"Malformed publisher model|FAILED_PRECONDITION|\bapi.version\b.{0,30}(not supported|and later)",
            404,
        ),
        ((424, 499), r"", 503),  # Bedrock's ModelErrorException, and Google's CANCELLED
        ((200,), r"ValidationException", 400),
    )
]


def usual_status(http_status: int, error: ErrorBody) -> int | None:
    """The status that an error stands for, where that is not its own."""
    text = " ".join([*error.codes, error.message])
    matching = (usual for statuses, words, usual in _MEANINGS if http_status in statuses and words.search(text))
    return next(matching, None)
