from evalhub.engine.formats.shape import Shape, Values


class IFEval(Shape):
    """IFEval's prompts, each with its instructions and their arguments, and no target."""

    title = "IFEval"
    grader = "ifeval"

    def matches(self, values: Values) -> bool:
        return {"instruction_id_list", "kwargs"} <= values.keys() and "target" not in values

    def convert(self, values: Values) -> Values:
        return values
