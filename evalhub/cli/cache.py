import click

from evalhub.cli import options
from evalhub.cli.hub import connect
from evalhub.cli.output import result
from evalhub.engine.core.text import plural

command = click.Group()


@command.command()
@options.common
def clear() -> None:
    """Forget every reply stored by runs with --cache. The runs themselves stay."""
    count = connect().clear_cache()
    result({"cleared": count}, f"Removed {plural(count, 'cached response')}.")
