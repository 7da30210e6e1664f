"""Each declared operation agrees with its handler, and is at the doors that are made from it."""

from typing import get_args, get_origin, get_type_hints

import pytest

from evalhub.engine.formats.read_options import FIELDS
from evalhub.operations.base import Listing, Rows, declared
from evalhub.operations.suites import SuiteUpload
from runs.dispatch import handler_of


@pytest.fixture(autouse=True)
def database():
    """These tests need none."""


@pytest.mark.parametrize("kind", declared(), ids=lambda kind: kind.__name__)
def test_a_handler_is_annotated_with_the_request_and_the_result_of_its_operation(kind):
    hints = get_type_hints(handler_of(kind))
    assert issubclass(kind, next(iter(hints.values())))
    if issubclass(kind, Listing):
        assert (get_origin(hints["return"]), *get_args(hints["return"])) == (Rows, kind.result_type())
    else:
        assert kind.result_type() in (hints["return"], *get_args(hints["return"]))


def test_no_two_operations_share_a_route_or_a_name():
    assert (
        len({kind.route.line for kind in declared()}) == len({kind.__name__ for kind in declared()}) == len(declared())
    )


def test_a_suite_upload_can_name_the_column_of_every_field():
    assert {name for name in SuiteUpload.model_fields if name.endswith("_column")} == {f"{f}_column" for f in FIELDS}
