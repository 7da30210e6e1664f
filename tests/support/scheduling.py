"""Which tests share a process."""

import re

from xdist.scheduler import LoadFileScheduling

_USES_TORCH = re.compile(
    r"engine/test_(batching|local\w*)\.py|test_local_sampling\.py|system/test_training\.py"
    r"|real_local_model|recipe_for_training|released/.*[\[-]train\]"
)


def uses_torch(test_id):
    """A test that is missing here still passes, but may spend ten seconds on loading torch again."""
    return bool(_USES_TORCH.search(test_id))


class ByFileAndTorch(LoadFileScheduling):
    """Gives each file to one process, except that the tests that use torch all go to the same one."""

    def _split_scope(self, nodeid):
        return "torch" if uses_torch(nodeid) else super()._split_scope(nodeid)
