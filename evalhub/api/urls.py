from django.urls import path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

import evalhub.api.openapi  # noqa: F401 (it registers the token scheme)
from evalhub.api import errors
from evalhub.api.views import operation_urls

# JSON first: it is what a script expects, and a YAML parser reads it too.
_renderers = sorted(SpectacularAPIView.renderer_classes, key=lambda renderer: renderer.format != "json")

urlpatterns = [
    *operation_urls(),
    path("schema/", SpectacularAPIView.as_view(renderer_classes=_renderers), name="api-schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api-schema"), name="api-docs"),
    re_path("", errors.no_such_route),
]
