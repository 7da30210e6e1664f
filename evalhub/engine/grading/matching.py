"""Maximum bipartite matching, for graders that pair what was done with what was expected."""

from collections.abc import Sequence


def best_matching(choices: Sequence[Sequence[int]]) -> list[int | None]:
    """One of its choices for as many items as possible, with no choice given twice. The other items get None."""
    firsts = [each[0] for each in choices if each]
    if len(set(firsts)) == len(firsts):  # the usual case, which need not wait for SciPy to be imported
        return [each[0] if each else None for each in choices]
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    rows, columns = zip(*((row, column) for row, each in enumerate(choices) for column in each), strict=True)
    graph = csr_array(([True] * len(rows), (rows, columns)), shape=(len(choices), max(columns) + 1))
    return [None if column < 0 else int(column) for column in maximum_bipartite_matching(graph, perm_type="column")]
