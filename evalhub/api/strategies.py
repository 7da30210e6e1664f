"""The shapes of what strategies did."""

from rest_framework import serializers

from evalhub.api.summaries import EstimateSerializer


class AttemptSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="It is a rollout, with events of its own.")
    url = serializers.CharField()
    step = serializers.IntegerField()
    role = serializers.CharField(help_text="Such as attempt, synthesis, reflection, retry, revision or hinted.")
    after = serializers.ListField(child=serializers.IntegerField(), help_text="The steps that it follows from.")
    chosen = serializers.BooleanField()
    reused_from = serializers.IntegerField(allow_null=True, help_text="The rollout of another run that it copies.")
    remark = serializers.CharField()
    preview = serializers.CharField()
    score = serializers.FloatField(allow_null=True)
    reference_free = serializers.BooleanField()
    mistake = serializers.CharField(allow_null=True)
    reason = serializers.CharField()
    tokens = serializers.IntegerField(allow_null=True)
    cost = serializers.FloatField(allow_null=True)
    latency = serializers.FloatField(allow_null=True)


class StepsSerializer(serializers.Serializer):
    steps = AttemptSerializer(many=True)


class PointSerializer(serializers.Serializer):
    run = serializers.IntegerField()
    attempts = serializers.IntegerField()
    scenarios = serializers.IntegerField()
    score = EstimateSerializer()
    each = serializers.DictField(child=serializers.FloatField(allow_null=True), help_text="For one rollout.")


class LineSerializer(serializers.Serializer):
    name = serializers.CharField()
    model = serializers.CharField()
    uses_feedback = serializers.BooleanField()
    points = PointSerializer(many=True)


class StandingSerializer(serializers.Serializer):
    name = serializers.CharField()
    uses_feedback = serializers.BooleanField()
    run = serializers.IntegerField()
    attempts = serializers.FloatField(help_text="2.25 means three attempts for a quarter of the rollouts, else two.")
    spent = serializers.FloatField()
    mean = serializers.FloatField()
    p_value = serializers.FloatField(allow_null=True, help_text="Against the first, with Holm's correction.")


class SpendRangeSerializer(serializers.Serializer):
    name = serializers.CharField()
    least = serializers.FloatField()
    most = serializers.FloatField()


class EqualCostSerializer(serializers.Serializer):
    measure = serializers.CharField(help_text="cost, or tokens where some cost is not known.")
    budget = serializers.FloatField(allow_null=True, help_text="For one rollout. Null if no two spent the same.")
    scenarios = serializers.IntegerField()
    ranking = StandingSerializer(many=True)
    left_out = SpendRangeSerializer(many=True, help_text="The strategies that are not compared, and what they spent.")
    is_real = serializers.BooleanField(allow_null=True, help_text="The first is ahead of the second, at p < 0.05.")
    statement = serializers.CharField()


class ScalingSerializer(serializers.Serializer):
    lines = LineSerializer(many=True)
    ceilings = LineSerializer(many=True, help_text="The best of the first k independent attempts.")
    at_equal_cost = EqualCostSerializer(allow_null=True)


class ExampleSerializer(serializers.Serializer):
    rollout = serializers.IntegerField()
    scenario = serializers.CharField()


class FigureSerializer(serializers.Serializer):
    title = serializers.CharField()
    count = serializers.IntegerField()
    of = serializers.IntegerField()
    share = EstimateSerializer()
    examples = ExampleSerializer(many=True, help_text="The first eight that count.")


class MistakeSerializer(serializers.Serializer):
    kind = serializers.CharField()
    before = serializers.IntegerField()
    after = serializers.IntegerField()


class ReflectionSerializer(ExampleSerializer):
    text = serializers.CharField()


class PartialHistorySerializer(ExampleSerializer):
    step = serializers.IntegerField()
    preview = serializers.CharField()
    rewards = serializers.ListField(child=serializers.FloatField())
    variance = serializers.FloatField()


class DerivedRubricsSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    first = serializers.ListField(child=serializers.CharField(), help_text="Rubrics' names.")


class StrategyReportSerializer(serializers.Serializer):
    strategy = serializers.CharField()
    attempts = serializers.IntegerField()
    uses_feedback = serializers.BooleanField()
    reference_free = serializers.BooleanField()
    steps = serializers.IntegerField()
    reused = serializers.IntegerField()
    points = PointSerializer(many=True, help_text="Had it stopped at each number of attempts.")
    ceiling = PointSerializer(many=True)
    covers = serializers.CharField(allow_null=True, help_text="What part both curves are over, unless it is all.")
    figures = serializers.DictField(child=FigureSerializer())
    net_corrections = serializers.IntegerField(allow_null=True)
    mistakes = MistakeSerializer(many=True)
    reflections = ReflectionSerializer(many=True, help_text="The first 20 after which the next try passed.")
    buffer = PartialHistorySerializer(many=True, help_text="The first 20, by falling variance.")
    drafts = DerivedRubricsSerializer()
