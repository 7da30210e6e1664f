"""One shape for every error: {"error": {"code", "message"}}."""

import logging
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import NotAuthenticated
from rest_framework.response import Response
from rest_framework.views import exception_handler

from evalhub.engine.core.errors import InputError
from evalhub.engine.core.text import clean_text
from runs.db.bulk import OUTAGE
from runs.http import status_of

logger = logging.getLogger(__name__)
_CODES = {
    400: "invalid",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "too_large",
    415: "unsupported_type",
    500: "internal",
    503: "unavailable",
}


def _body(status: int, message: str) -> dict[str, Any]:
    return {"error": {"code": _CODES.get(status, "invalid"), "message": clean_text(message)}}


def handle(error: Exception, context: dict[str, Any]) -> Response:
    if isinstance(error, InputError):
        response, message = Response(status=status_of(error)), str(error)
    elif isinstance(error, RequestDataTooBig):
        response, message = Response(status=413), "The body is too large. Upload it as a file."
    elif isinstance(error, TooManyFilesSent | TooManyFieldsSent):
        response, message = Response(status=413), f"Send at most {settings.DATA_UPLOAD_MAX_NUMBER_FILES} files at once."
    elif isinstance(error, OUTAGE):
        logger.warning("%s failed: %s", context["request"].path, error)
        response, message = Response(status=503, headers={"Retry-After": "2"}), "The database is busy or down."
    elif isinstance(error, RecursionError):
        response, message = Response(status=400), "The body is nested too deeply."
    elif handled := exception_handler(error, context):
        response, message = handled, str(handled.data["detail"])
        if isinstance(error, NotAuthenticated):
            message = "Send a token as `Authorization: Bearer TOKEN`. Make one with: evalhub token create NAME"
    else:
        logger.error("%s failed", context["request"].path, exc_info=error)
        response, message = Response(status=500), "EvalHub failed. The cause is in the server's log."
    response.data = _body(response.status_code, message)
    return response


@login_not_required
@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    advice = "See /api/v1/schema/." if request.path.endswith("/") else "Every route ends in a slash."
    return JsonResponse(_body(404, f"There is no route {request.path}. {advice}"), status=404)
