import pytest

from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Message

A, B = Image("data:image/png;base64,AAAA"), Image("data:image/png;base64,BBBB")


@pytest.mark.parametrize(
    ("parts", "stored"),
    [
        ([], {"content": ""}),
        (["Hi"], {"content": "Hi"}),
        ([A], {"content": "", "images": [A.url]}),
        (["Hi", A, B], {"content": "Hi", "images": [A.url, B.url]}),
        ([A, "Hi"], {"content": "Hi", "images": [A.url], "image_offsets": [0]}),
        (["Is ", A, B, " é?"], {"content": "Is  é?", "images": [A.url, B.url], "image_offsets": [3, 3]}),
    ],
)
def test_parts_are_stored_as_text_and_images_and_come_back_in_order(parts, stored):
    assert Message("user", parts=parts).to_dict() == {"role": "user", **stored}
    assert Message.from_dict({"role": "user", **stored}).parts == parts


def test_new_text_keeps_the_images_and_leaves_the_original_alone():
    message = Message("user", parts=[A, "Hi", B, "!"], reasoning="Hm")
    assert message.with_text("Bye") == Message("user", parts=[A, "Bye", B], reasoning="Hm")
    assert message.with_text("Say: Hi! Now.").parts == ["Say: ", A, "Hi", B, "! Now."]
    assert message.parts == [A, "Hi", B, "!"]
