"""A suite or a rubric arrives as an uploaded file or as a JSON body. The same reader takes both."""

from rest_framework.request import Request


def is_upload(request: Request) -> bool:
    return request.content_type.startswith("multipart/")
