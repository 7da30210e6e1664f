"""django-allauth's apps, which only a process that serves pages installs, and only if an issuer is set.

Identities are in `accounts.Identity`, so the database and its backups are the same with sign-on and without. allauth's
own tables are never made, and none of its pages is routed.
"""

from django.apps import AppConfig
from django.db import models


class WithoutTables(AppConfig):
    default_auto_field = "django.db.models.AutoField"

    def ready(self) -> None:
        for model in self.get_models():
            model._meta.managed = False
            for field in model._meta.fields:
                if field.remote_field:  # or deleting a user would look in these tables
                    field.remote_field.on_delete = models.DO_NOTHING


class Account(WithoutTables):
    name = "allauth.account"


class SocialAccount(WithoutTables):
    name = "allauth.socialaccount"
