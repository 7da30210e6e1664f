"""Small pictures for tests."""

import io
from base64 import b64encode

import PIL.Image


def picture(colour="red", size=(8, 6), kind="PNG", mode="RGB", **options):
    PIL.Image.new(mode, size, colour).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def data_url(data, media_type="image/png"):
    return f"data:{media_type};base64,{b64encode(data).decode()}"


def seen(data):
    return PIL.Image.open(io.BytesIO(data))


RED, GREEN, BLUE = map(picture, ("red", "green", "blue"))
