import re

from tests.support.needs import ROOT


def example(heading):
    """The code under this heading of docs/extending.md."""
    return re.search(rf"## {heading}\n+```python\n(.*?)```", (ROOT / "docs" / "extending.md").read_text(), re.S)[1]
