"""A conversation with images as a vision model's inputs, by the model's own processor and chat template."""

import copy
from dataclasses import replace
from typing import Any

import torch
import transformers

from evalhub.engine.core.errors import HaltError
from evalhub.engine.core.images import Image
from evalhub.engine.core.messages import Message
from evalhub.engine.core.text import shorten
from evalhub.engine.providers.image_parts import images_in, in_roles, pixels_of
from evalhub.engine.providers.local.chat import Chat
from evalhub.engine.providers.local.template import ChatTemplate, Turns
from evalhub.engine.providers.provider import Request
from evalhub.engine.providers.spec import ModelSpec

PLACE = "\0"
"""Stands for an image while a conversation is fitted to the template. No stored text has this character."""
_PACKAGES = ("torchvision", "timm", "num2words", "sentencepiece")


def load_processor(spec: ModelSpec) -> Any:
    try:
        processor = transformers.AutoProcessor.from_pretrained(
            spec.model, revision=spec.options.revision, trust_remote_code=False
        )
    except Exception as error:
        if package := next((name for name in _PACKAGES if name in str(error).lower()), None):
            command = f"pip install {package} torch=={torch.__version__.partition('+')[0]}"  # or pip may replace torch
            raise HaltError(f"The processor of {spec.label} needs another package. Run: {command}") from None
        raise HaltError(f"The processor of {spec.label} could not be loaded: {shorten(str(error), 500)}") from None
    if not hasattr(processor, "image_processor") or not processor.chat_template:
        raise HaltError(f"{spec.label} has no chat template for images. Use its instruction-tuned version.")
    return processor


class PartsTemplate:
    """A processor's chat template, for turns whose content is a text with a `PLACE` for each image."""

    def __init__(self, processor: Any) -> None:
        self._tokenizer, templates = processor.tokenizer, processor.chat_template
        self.chat_template = templates["default"] if isinstance(templates, dict) else templates

    def apply_chat_template(self, turns: Turns, **options: Any) -> Any:
        listed = [turn | {"content": _parts(turn["content"])} for turn in turns]
        # The processor's own method logs a warning for each variable that a probe tries.
        return self._tokenizer.apply_chat_template(listed, chat_template=self.chat_template, **options)


def _parts(text: str) -> list[dict[str, str]]:
    parts = [part for piece in text.split(PLACE) for part in ({"type": "image"}, {"type": "text", "text": piece})]
    return [part for part in parts[1:] if part.get("text") != ""] or [{"type": "text", "text": ""}]


class VisionPrompt:
    def __init__(self, processor: Any, chat: Chat) -> None:
        self._processor, self.chat = processor, copy.copy(chat)
        self.chat.template = ChatTemplate(PartsTemplate(processor))
        named = (getattr(processor, name, None) for name in ("image_token", "boi_token", "video_token"))
        self._placeholders = {str(token) for token in named if token}

    def encode(self, request: Request, enlarges: bool) -> tuple[Any, str]:
        """The model's inputs, and a text that tells this prompt from others."""
        messages = in_roles(request.messages, ("user",))
        text = self.chat.render(replace(request, messages=list(map(self._with_places, messages))))
        images = images_in(messages)
        pixels, options = list(map(pixels_of, images)), {}
        if not enlarges and (side := self._tiled_side()):
            for each in pixels:
                each.thumbnail((side, side))
            options["do_resize"] = False
        start = self._processor.tokenizer.bos_token
        is_bare = not (start and text.startswith(start))
        inputs = self._processor(text=text, images=[pixels], add_special_tokens=is_bare, return_tensors="pt", **options)
        return inputs, text + "".join(image.digest for image in images)

    def _tiled_side(self) -> int | None:
        """The side to which the processor would scale every image, however small, before it cuts it into tiles."""
        images = self._processor.image_processor
        is_tiling = getattr(images, "do_image_splitting", False) and getattr(images, "max_image_size", None)
        return images.size.get("longest_edge") if is_tiling else None

    def _with_places(self, message: Message) -> Message:
        text = "".join(PLACE if isinstance(part, Image) else part.replace(PLACE, "") for part in message.parts)
        for token in self._placeholders:  # or the processor would take it for the place of one more image
            text = text.replace(token, f"{token[0]} {token[1:]}")
        return replace(message, parts=[text])
