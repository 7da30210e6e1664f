from hypothesis import given
from hypothesis import strategies as st

from evalhub.engine.formats.spool import Spool


@given(st.lists(st.text(max_size=2), max_size=12), st.integers(1, 5), st.slices(14))
def test_a_spool_reads_as_a_list_does(items, loose, part):
    spool = Spool(items, loose)
    assert (list(spool), len(spool), spool[part]) == (items, len(items), items[part])
    assert [spool[place] for place in range(-len(items), len(items))] == items * 2
