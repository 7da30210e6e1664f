from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from evalhub.api.traces import Logs, Traces

admin.autodiscover()
admin.site.unregister([model for model in admin.site._registry if model.__module__.startswith("allauth.")])

urlpatterns = [
    path("api/v1/", include("evalhub.api.urls")),
    path("v1/traces", Traces.as_view()),
    path("v1/logs", Logs.as_view()),
    path("", include("frontend.urls")),
    # The admin's own form would check the old password with no limit on tries.
    path("admin/password_change/", RedirectView.as_view(pattern_name="account")),
    # The admin's own "view on site" would tell whether a row of any table exists.
    path("admin/r/<path:table>/<path:object_id>/", admin.site.admin_view(RedirectView.as_view(url="/admin/"))),
    path("admin/", admin.site.urls),
]
