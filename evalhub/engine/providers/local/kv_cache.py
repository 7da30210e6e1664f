"""A KV cache whose rows come and go. Every row ends in the same column, and the attention mask hides its padding."""

from typing import Any

from transformers.cache_utils import DynamicCache, DynamicLayer, DynamicSlidingWindowLayer

SPARE_COLUMNS = 32


def is_mergeable(cache: Any) -> bool:
    """Whether a cache holds a key and a value for each token and nothing else, such as a recurrent state."""
    return type(cache) is DynamicCache and all(
        type(layer) in (DynamicLayer, DynamicSlidingWindowLayer) and layer.is_initialized and layer.keys.ndim == 4
        for layer in cache.layers
    )


class SharedLayer(DynamicLayer):
    """A cache layer written in place. transformers' own is copied at each step, which can cost more than the step."""

    is_croppable = False

    def __init__(self, source: Any) -> None:
        super().__init__()
        self.is_initialized, self.is_sliding, self.device = True, source.is_sliding, source.device
        self._reach = source.sliding_window - 1 if source.is_sliding else 2**62
        self._stores = [source.keys, source.values]
        self._rows, _, self._end, _ = source.keys.shape
        self._width: int = source.get_seq_length()
        self._update_views()

    @property
    def _held(self) -> int:
        return min(self._width, self._reach)

    def get_seq_length(self) -> int:
        return self._width

    def get_mask_sizes(self, query_length: int) -> tuple[int, int]:
        return self._held + query_length, self._width - self._held

    def update(self, keys: Any, values: Any, *args: Any, **kwargs: Any) -> tuple[Any, Any]:
        added = keys.shape[2]
        if self._end + added > self._stores[0].shape[2]:
            self._reallocate(self._rows, self._held, added)
        for store, new in zip(self._stores, (keys, values), strict=True):
            store[: self._rows, :, self._end : self._end + added] = new
        visible = self._last(self._held + added, self._end + added)
        self._end += added
        self._width += added
        self._update_views()
        return visible

    def add_rows(self, source: Any) -> None:
        added, _, columns, _ = source.keys.shape
        rows, held = self._rows + added, max(self._held, columns)
        if rows > len(self._stores[0]) or held > self._held:
            self._reallocate(rows, held)
        for store, new in zip(self._stores, (source.keys, source.values), strict=True):
            # A mask does not hide a NaN that the row's last owner left.
            store[self._rows : rows, :, self._end - held : self._end - columns] = 0
            store[self._rows : rows, :, self._end - columns : self._end] = new
        self._rows, self._width = rows, max(self._width, source.get_seq_length())
        self._update_views()

    def keep_rows(self, rows: list[int], width: int) -> None:
        """Keep only `rows`. Each stays where it is, or takes the place of one that is not kept."""
        self._width = width
        for states in self._last(self._held, self._end):
            for place, row in enumerate(rows):
                if place != row:
                    states[place] = states[row]
        self._rows = len(rows)
        self._update_views()

    def _reallocate(self, rows: int, held: int, added: int = 0) -> None:
        stores = []
        for old in (self.keys, self.values):
            store = old.new_zeros(rows, old.shape[1], held + added + SPARE_COLUMNS, old.shape[3])
            store[: self._rows, :, held - self._held : held] = old
            stores.append(store)
        self._stores, self._end = stores, held

    def _last(self, columns: int, end: int) -> tuple[Any, Any]:
        keys, values = (store[: self._rows, :, end - columns : end] for store in self._stores)
        return keys, values

    def _update_views(self) -> None:
        self.keys, self.values = self._last(self._held, self._end)
