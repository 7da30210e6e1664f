from typing import Any, ClassVar

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models

from evalhub.accounts.scope import current_scope
from evalhub.engine.core.errors import InputError
from evalhub.engine.providers.keys import refuse_pasted_keys
from evalhub.engine.providers.provider import providers
from evalhub.engine.providers.spec import ModelSpec, Params, Price

PER_MILLION = "US dollars per million tokens."
_NAME = RegexValidator(
    r"\A[\w.:+@=-]+\Z", "Use letters, digits and . - _ : + @ =, as in qwen2.5-7b. A slash would name a provider."
)
_PLAIN_FIELDS = ("provider", "model", "base_url", "api_key_env", "requests_per_minute")


class SharedOrVisible(models.Manager[Any]):
    """A manager that leaves out the checkpoints of trainings in projects that the caller may not see."""

    def get_queryset(self) -> models.QuerySet[Any]:
        rows, visible = super().get_queryset(), current_scope().visible
        return rows if visible is None else rows.filter(models.Q(project=None) | models.Q(project__in=visible))


class Endpoint(models.Model):
    """A stored model: a name for a provider's model, with its address, key variable and price."""

    name = models.CharField(max_length=100, unique=True, validators=[_NAME], help_text="What a run calls it.")
    provider = models.CharField(max_length=100)
    model = models.CharField(max_length=300, help_text="The provider's own name for it, or a hub id or folder.")
    base_url = models.CharField("base URL", max_length=500, blank=True)
    api_key_env = models.CharField(
        "key variable",
        max_length=200,
        blank=True,
        help_text="The name of the environment variable that holds the key where workers run. Never the key.",
    )
    price_input = models.FloatField(null=True, blank=True, help_text=f"{PER_MILLION} Empty for the list price.")
    price_cached = models.FloatField(null=True, blank=True)
    price_output = models.FloatField(null=True, blank=True)
    price_cache_write = models.FloatField(null=True, blank=True, help_text="Empty for the input price.")
    requests_per_minute = models.PositiveIntegerField(null=True, blank=True, help_text="Across all runs and workers.")
    options = models.JSONField(default=dict, blank=True, help_text='Such as {"stream": true}.')
    project = models.ForeignKey(
        "accounts.Project", models.CASCADE, null=True, related_name="+", editable=False, help_text="A checkpoint's."
    )

    objects: ClassVar[models.Manager["Endpoint"]] = SharedOrVisible()

    class Meta:
        verbose_name = "model"

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        try:
            refuse_pasted_keys(vars(self))
            spec = self.spec()
            providers.get(spec.provider)(spec, 1.0).check(Params(), samples=1)
        except InputError as error:
            raise ValidationError(str(error)) from None

    def spec(self) -> ModelSpec:
        data: dict[str, Any] = {name: getattr(self, name) for name in _PLAIN_FIELDS}
        prices = {name: getattr(self, f"price_{name}") for name in Price.model_fields}
        has_price = any(price is not None for price in prices.values())
        return ModelSpec.parse(data | {"price": prices if has_price else None, "options": self.options or {}})

    def set_spec(self, spec: ModelSpec) -> None:
        for name in _PLAIN_FIELDS:
            setattr(self, name, getattr(spec, name))
        for name in Price.model_fields:
            setattr(self, f"price_{name}", getattr(spec.price, name, None))
        self.options = spec.options.model_dump(exclude_defaults=True)


class RateLimit(models.Model):
    """When the next call to one model may go out, for every worker."""

    key = models.CharField(max_length=64, primary_key=True)
    next_at = models.FloatField()

    def __str__(self) -> str:
        return self.key


class CachedResponse(models.Model):
    key = models.CharField(max_length=64, primary_key=True)
    reply = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.key
