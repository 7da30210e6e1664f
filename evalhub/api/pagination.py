from typing import Any

from pydantic_core import to_jsonable_python
from rest_framework.exceptions import NotFound
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response

from evalhub.operations.base import Rows
from runs.http import whole_number


class Cursor(CursorPagination):
    """Pages stay quick at any depth, and rows added meanwhile are neither skipped nor repeated."""

    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 1000

    def page_of(self, rows: Rows[Any], request: Request) -> Response:
        self.ordering = rows.order
        page: list[Any] = self.paginate_queryset(rows.queryset, request) or []
        return self.get_paginated_response(to_jsonable_python(list(map(rows.result_of, page))))

    def get_page_size(self, request: Request) -> int:
        return min(whole_number(request.query_params, "limit") or self.page_size, self.max_page_size)

    def decode_cursor(self, request: Request) -> Any:
        cursor = super().decode_cursor(request)
        if cursor and cursor.position is not None and not str(cursor.position).isdecimal():
            raise NotFound(self.invalid_cursor_message)
        return cursor
