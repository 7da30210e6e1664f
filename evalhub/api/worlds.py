"""The shapes of a rollout's world, and of its fork."""

from rest_framework import serializers


class ExtraSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="App.tool")
    status = serializers.CharField(
        allow_null=True, help_text="matched, happened, undecided, not_reached, or the kind of mistake."
    )
    event = serializers.IntegerField(allow_null=True, help_text="The rollout's event, by its sequence number.")
    time = serializers.FloatField(allow_null=True, help_text="Seconds on the simulated clock.")
    window = serializers.ListField(child=serializers.FloatField(allow_null=True), allow_null=True)
    reason = serializers.CharField()


class NodeSerializer(ExtraSerializer):
    id = serializers.CharField()
    type = serializers.CharField(help_text="user, world, condition or oracle.")
    args = serializers.DictField()
    after = serializers.ListField(child=serializers.CharField())
    turn = serializers.IntegerField()
    planned = serializers.FloatField(help_text="Its time by the graph's delays alone.")


class GraphSerializer(serializers.Serializer):
    turns = serializers.IntegerField()
    events = NodeSerializer(many=True)
    extra = ExtraSerializer(many=True, help_text="The agent's writes that the oracle does not have.")


class StateChangeSerializer(serializers.Serializer):
    path = serializers.ListField(child=serializers.CharField())
    before = serializers.JSONField(allow_null=True)
    after = serializers.JSONField(allow_null=True)


class StateSerializer(serializers.Serializer):
    event = serializers.IntegerField(allow_null=True)
    changes = StateChangeSerializer(many=True)
    apps = serializers.DictField()
    warnings = serializers.ListField(child=serializers.CharField())
