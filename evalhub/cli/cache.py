import click

from evalhub.cli.flags import presents
from evalhub.engine.core.text import plural
from evalhub.operations.installation import ClearCache, ClearedCache

command = click.Group()


@presents(ClearCache, group=command)
def clear(cache: ClearedCache) -> str:
    return f"Removed {plural(cache.cleared, 'cached response')}."
