"""What a task's sandbox holds before the agent begins, as far as the guards need to know."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from evalhub.engine.sandboxes.sandbox import Sandbox
from evalhub.engine.tasks.harness import run_script
from evalhub.engine.tasks.snapshots import is_within

_SCRIPT = r"""shopt -s nullglob
workdir=$1; shift
real() { (cd "$workdir" && cd -P "${1:-.}" && pwd) 2>/dev/null || echo "$1"; }
list() { (cd "$2" 2>/dev/null && printf "$1 %s\n" $3); }
IFS=: read -ra folders <<<"$PATH"
links=() seen=
for folder in "${folders[@]}"; do
  folder=$(real "$folder"); [[ $seen == *":$folder:"* ]] && continue
  seen+=":$folder:"; echo "folder $folder"; list program "$folder" '*'
  for each in "$folder"/*; do [[ -L $each ]] && links+=("$each"); done
  for site in "$folder"/../lib/python*/*-packages; do list package "$site" '*'; done
done
for site in /opt/sandbox/packages/*; do list package "$site" '*'; done
for folder in /lib* /usr/lib* {,/usr}/lib/*-linux-* /usr/local/lib; do
  [[ -L $folder ]] || list library "$folder" '*.so*'
done
readlink -f -- "${links[@]}" 2>/dev/null | sed 's/^/target /'
folder=$workdir
while :; do
  [[ -d $folder/.git ]] && echo "repository $folder/.git"
  [[ $folder == */* ]] || break; folder=${folder%/*}
done
skip=(-path /proc -o -path /sys -o -path /dev -o -path '/lib*' -o -path /var/lib -o -path /go/pkg
  -o -path /opt/sandbox)
for each in 'lib*' share include bin sbin local/'lib*' local/go local/'cuda*' local/include; do
  skip+=(-o -path "/usr/$each")
done
for each in node_modules '*-packages' .cache .cargo .rustup .nvm .pyenv .rbenv .npm .m2 .gradle; do
  skip+=(-o -name "$each")
done
sizes=(-size -0c); for size in "$@"; do sizes+=(-o -size "${size}c"); done
find / "$workdir" -maxdepth 6 \( "${skip[@]}" \) -prune -o -name .git -type d -prune -print \
  -o -type f \( "${sizes[@]}" \) -exec sha256sum {} + 2>/dev/null |
  while IFS= read -r line; do [[ $line == /* ]] && echo "repository $line" || echo "file $line"; done
for each in /tests /solution; do [[ $(ls -A $each 2>/dev/null) ]] && echo "baked $each"; done
mkdir -p /logs/verifier /logs/agent /logs/artifacts && chmod 777 /logs/verifier /logs/agent /logs/artifacts"""


@dataclass(frozen=True)
class Survey:
    path_folders: Collection[str] = ()
    """Those on PATH, with links resolved."""
    programs: Collection[str] = ()
    """The names in them."""
    program_targets: Collection[str] = ()
    """The files that links among those lead to."""
    libraries: Collection[str] = ()
    packages: Collection[str] = ()
    """The top-level names of the installed Python packages."""
    repositories: Collection[str] = ()
    """Their .git folders."""
    baked: Collection[str] = ()
    """/tests and /solution, if the image has files in them."""
    digests: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file that has one of the sizes asked for."""


async def surveyed(sandbox: Sandbox, sizes: Collection[int], mounted: Collection[str]) -> Survey:
    """Look a new sandbox over, and make its folders for logs. What is `mounted` from the host is passed over."""
    found = defaultdict[str, set[str]](set)
    for line in await run_script(sandbox, "list its files", _SCRIPT, [sandbox.workdir, *map(str, sizes)]):
        kind, _, value = line.partition(" ")
        found[kind].add(value)
    files = (each.partition("  ") for each in found["file"])
    repositories = {posixpath.normpath("/" + each.lstrip("/")) for each in found["repository"]}
    return Survey(
        *(found["folder"], found["program"], found["target"], found["library"]),
        packages={name.partition(".")[0] for name in found["package"] if not re.search(r"[-]|\.pth$", name)},
        repositories=sorted(each for each in repositories if not is_within(each, mounted)),
        baked=sorted(found["baked"]),
        digests={path: digest for digest, _, path in files if path.startswith("/") and not is_within(path, mounted)},
    )
