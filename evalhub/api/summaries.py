"""The shape of a run's summary."""

from rest_framework import serializers

from evalhub.api.base import TokensSerializer
from runs.models import Status


class EstimateSerializer(serializers.Serializer):
    mean = serializers.FloatField(allow_null=True)
    stderr = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True, help_text="The 95% interval's lower end.")
    high = serializers.FloatField(allow_null=True)


class CorrectedSerializer(EstimateSerializer):
    labelled = serializers.IntegerField(help_text="Rollouts that were drawn at random and labelled in full.")
    needed = serializers.IntegerField(help_text="How many more it takes. Until this is 0, the figures are null.")


class CountsErrors(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        # As an attribute, this one would hide the serializer's own `errors`.
        return super().get_fields() | {"errors": serializers.IntegerField()}


class CapabilitySerializer(serializers.Serializer):
    name = serializers.CharField()
    tag = serializers.CharField()
    scenarios = serializers.IntegerField()
    score = EstimateSerializer()


class CapabilitiesSerializer(serializers.Serializer):
    each = CapabilitySerializer(many=True)
    mean = EstimateSerializer(help_text="Of the capabilities' means, unweighted.")
    missing = serializers.ListField(child=serializers.CharField(), help_text="Those of the suite that have no score.")


def each_field() -> serializers.DictField:
    text = "Tokens, cost and latency for one rollout, over those that completed with no cached reply."
    return serializers.DictField(child=serializers.FloatField(allow_null=True), help_text=text)


def covers_field() -> serializers.DictField:
    text = 'For each figure that covers only a part of the run or its suite, what part: {"score": "3 of the ..."}.'
    return serializers.DictField(child=serializers.CharField(), help_text=text)


class SummarySerializer(CountsErrors):
    id = serializers.IntegerField()
    name = serializers.CharField()
    status = serializers.ChoiceField(Status.choices)
    reason = serializers.CharField(allow_null=True, help_text="Why it is paused, waiting or failed.")
    model = serializers.CharField()
    suite = serializers.CharField()
    imported_from = serializers.CharField(allow_null=True, help_text="The other tool that made it, if one did.")
    url = serializers.CharField()
    grading = serializers.IntegerField(allow_null=True)
    grader = serializers.CharField(allow_null=True)
    reference_free = serializers.BooleanField(help_text="Its scores show agreement with a model's synthesis.")
    strategy = serializers.CharField(allow_null=True)
    attempts = serializers.IntegerField(allow_null=True, help_text="The strategy's size.")
    uses_feedback = serializers.BooleanField(help_text="The grader told the strategy which attempts failed.")
    extractor = serializers.CharField(allow_null=True, help_text="The model that read what the grader's rules did not.")
    scenarios = serializers.IntegerField()
    suite_scenarios = serializers.IntegerField(help_text="More than `scenarios` where the run has a part of its suite.")
    rollouts = serializers.IntegerField()
    finished = serializers.IntegerField(help_text="Those in error included.")
    scored = serializers.IntegerField()
    scored_scenarios = serializers.IntegerField(help_text="The count behind the interval.")
    grading_errors = serializers.IntegerField()
    unread = serializers.IntegerField(
        allow_null=True, help_text="Rollouts with no answer found. They score 0. Null if the grading reads no answers."
    )
    covers = covers_field()
    score = EstimateSerializer()
    corrected = CorrectedSerializer(allow_null=True, help_text="The score, corrected for the judge's errors.")
    clustered_stderr = serializers.FloatField(allow_null=True, help_text="Where scenarios have clusters.")
    capabilities = CapabilitiesSerializer(allow_null=True, help_text="Where rows have tags such as capability:time.")
    pass_at_k = serializers.DictField(child=serializers.FloatField(), allow_null=True)
    pass_all_k = serializers.DictField(child=serializers.FloatField(), allow_null=True)
    fewest_samples = serializers.IntegerField(
        allow_null=True, help_text="Of any scored scenario. For a larger k, pass@k and pass^k are bounds."
    )
    mistakes = serializers.DictField(child=serializers.IntegerField())
    tokens = TokensSerializer()
    cost_usd = serializers.FloatField(allow_null=True)
    latency_s = serializers.FloatField(allow_null=True, help_text="The mean for a rollout, without waits.")
    each = each_field()
    model_calls = serializers.IntegerField(allow_null=True)
    cached_calls = serializers.IntegerField()
    tool_calls = serializers.IntegerField(allow_null=True)
    judge_cost_usd = serializers.FloatField(allow_null=True)
    budget_usd = serializers.FloatField(allow_null=True)
    spent_usd = serializers.FloatField(allow_null=True, help_text="What counts against the budget.")
    estimated_usd = serializers.FloatField(help_text="The part of that for calls whose cost never arrived.")
    created_at = serializers.CharField()
    warnings = serializers.ListField(child=serializers.CharField())


class SuiteSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    version = serializers.IntegerField()
    description = serializers.CharField()
    file = serializers.CharField()
    format = serializers.CharField()
    grader = serializers.CharField(help_text='Used when a run names none. "scenario" is each row\'s own rubric.')
    size = serializers.IntegerField()
    for_training = serializers.BooleanField()
    notes = serializers.ListField(child=serializers.CharField(), help_text="What was skipped or assumed.")
    url = serializers.CharField()
    created_at = serializers.CharField()
