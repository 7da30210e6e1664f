from rest_framework import serializers

from evalhub.engine.core.criteria import ABOUTS


class CriterionSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    text = serializers.CharField()
    weight = serializers.FloatField(default=1.0, help_text="Negative for something that should not happen.")
    tags = serializers.ListField(child=serializers.CharField(), required=False)
    category = serializers.CharField(required=False, allow_blank=True)
    must_pass = serializers.BooleanField(required=False)
    about = serializers.ChoiceField(ABOUTS, required=False)
    grader = serializers.CharField(required=False, allow_blank=True, help_text="Empty for a judge.")
    grader_options = serializers.DictField(required=False)
    target = serializers.JSONField(required=False, allow_null=True, help_text="For its grader, in place of the row's.")
    depth = serializers.IntegerField(required=False, help_text="One that deeper ones follow is their group.")
