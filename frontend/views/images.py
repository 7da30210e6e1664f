"""Stored images and their thumbnails. An address names its content, so a browser may keep it."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import cache_control

from evalhub.engine.core.images import IMAGE_TYPES
from frontend.pictures import shrunk
from runs.models import Blob

_cacheable = cache_control(private=True, max_age=86400, immutable=True)


def _find(digest: str) -> Blob:
    return get_object_or_404(Blob, pk=digest, media_type__in=IMAGE_TYPES)


@_cacheable
def image(request: HttpRequest, digest: str) -> HttpResponse:
    blob = _find(digest)
    return HttpResponse(bytes(blob.data), content_type=blob.media_type)


@_cacheable
def thumbnail(request: HttpRequest, digest: str) -> HttpResponse:
    if not (data := shrunk(bytes(_find(digest).data))):
        raise Http404("The image is damaged or too large to shrink.")
    return HttpResponse(data, content_type="image/webp")
