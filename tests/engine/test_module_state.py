import pytest

from evalhub.engine.core.python_files import PythonFile
from evalhub.engine.worlds.module_state import ModuleState

CHANGING = {
    "a number": "n = 0\ndef tool():\n    global n\n    n += 1",
    "a new variable": "def tool():\n    global n\n    n = 1",
    "a nested value": "db = {'orders': [{'paid': False}]}\ndef tool():\n    db['orders'][0]['paid'] = True",
    "an instance": "class Shop:\n    def buy(self):\n        self.cart = 1\ntool = Shop().buy",
    "a slot": "class Shop:\n    __slots__ = ('cart',)\nshop = Shop()\ndef tool():\n    shop.cart = 1",
    "a class attribute": "class Shop:\n    sold = 0\ndef tool():\n    Shop.sold += 1",
    "a closure": "def make(seen):\n    return lambda: seen.append(1)\ntool = make([])",
    "a default": "def tool(seen=[]):\n    seen.append(1)",
    "a file beside it": "import resumed_shelf\ndef tool():\n    resumed_shelf.books.add('Emma')",
    "an iterator": "import itertools\nids = itertools.count()\ndef tool():\n    next(ids)",
    "a name that each copy picks": "import secrets\nFOLDER = secrets.token_hex()\ndef tool():\n    pass",
    "a library's object": "import io\npad = io.StringIO()\ndef tool():\n    pad.write('x')",
    "an array": "import numpy\nstock = numpy.zeros(2)\ndef tool():\n    stock[0] = 1",
    "too much to look through": "rows = list(range(30_000))\ndef tool():\n    pass",
}
UNCHANGING = {
    "a look-up": "PRICES = {'tea': [1.5]}\ndef tool():\n    return PRICES['tea']",
    "a logger": "import logging\nlog = logging.getLogger('shop')\ndef tool():\n    log.debug('Sold.')",
    "a file on disk": "from pathlib import Path\nLOG = Path(__file__ + '.log')\ndef tool():\n    LOG.write_text('x')",
    "a dataclass": "from dataclasses import dataclass\n@dataclass\nclass Item:\n    n: int\ntool = lambda: Item(1)",
}


@pytest.mark.parametrize("kind", CHANGING | UNCHANGING)
def test_a_call_that_changes_what_a_tools_file_holds_is_noticed(tmp_path, monkeypatch, kind):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "resumed_shelf.py").write_text("books = set()")
    (tmp_path / "tools.py").write_text((CHANGING | UNCHANGING)[kind])
    file = PythonFile(str(tmp_path / "tools.py"))
    state = ModuleState(file.names, PythonFile(str(tmp_path / "tools.py")).names)
    file.names["tool"]()
    assert state.has_changed() == (kind in CHANGING)
