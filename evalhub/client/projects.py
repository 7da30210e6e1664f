"""Finding a project by its name, for the operations that take its id."""

from evalhub.client.transport import Transport
from evalhub.engine.core.errors import NotFoundError
from evalhub.engine.core.text import clean_text, shorten
from evalhub.operations.projects import ListProjects, StoredProject


def find_project(transport: Transport, name: str) -> StoredProject:
    projects = transport.call(ListProjects())
    if found := next((each for each in projects if each.name == name.strip()), None):
        return found
    known = ", ".join(sorted(each.name for each in projects)[:20]) or "none"
    raise NotFoundError(f'There is no project "{shorten(clean_text(name), 100)}". Yours are: {known}.')
