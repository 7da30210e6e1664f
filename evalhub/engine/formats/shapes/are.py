from evalhub.engine.core.text import as_text
from evalhub.engine.formats import are
from evalhub.engine.formats.shape import Shape, Values
from evalhub.engine.formats.traces.loose import as_dict, parsed


class Are(Shape):
    """A scenario file of ARE or Gaia2, or a row of Gaia2's data set, which holds one as text."""

    title = "ARE"
    grader = "oracle"

    def matches(self, values: Values) -> bool:
        return values.get("version") == are.VERSION or f'"{are.VERSION}"' in as_text(values.get("data"))

    def convert(self, values: Values) -> Values:
        document = values if "version" in values else as_dict(parsed(values.get("data")))
        if document.get("version") != are.VERSION:
            raise ValueError(f'it is not a scenario of the version "{are.VERSION}"')
        world = are.world_of(document)
        if coded := next((step for step in world["events"] if step["type"] == "condition"), None):
            raise ValueError(f'the condition "{coded["id"]}" is Python code that the file does not hold')
        if not (task := are.task_of(world)):
            raise ValueError("it has no message from the user")
        name = are.definition_of(document).get("scenario_id")
        return {"id": name, "input": task, "tags": are.tags_of(document), "world": world}
