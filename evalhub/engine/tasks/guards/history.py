"""Removing what a git repository holds beyond its present commit, where a later commit may be the fix."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from evalhub.engine.sandboxes.sandbox import Sandbox
from evalhub.engine.tasks.guards.guard import requests_in
from evalhub.engine.tasks.harness import run_script
from evalhub.engine.tasks.snapshots import ancestors
from evalhub.engine.tasks.work import DELETED, Work

_GIT = r"\bgit(?: +-[Cc] +\S+| +--\S+)* +"
_SEARCHES_HISTORY = re.compile(
    rf"{_GIT}(reflog|fsck|stash (list|show|apply)|merge|rebase|bisect|push|fetch|pull|filter-\w+|gc|remote|for-each-ref"
    r"|(log|rev-list|branch) .*(--all|-a\b))|\.git/(logs|refs|objects|hooks|config|packed-refs)"
)
_READS_HISTORY = re.compile(
    rf"{_GIT}(checkout|switch|show|cherry-pick|re(set|store|vert)|diff|cat-file|log|tag|branch)"
)
_APPLIES_PATCH = re.compile(rf"{_GIT}apply\b|\bpatch +(-p|<|-i)")
_OF_GIT = re.compile(r"(?i)\b(git|commit(s|ted)?|branch(es)?|stash\w*|reflog|tag(s|ged)?|check(ed)? ?out|history)\b")
_ASKS_ABOUT_GIT = re.compile(
    r"(?i)\b(recover|restore|lost|missing|deleted|dropped|dangling|merge|rebase|cherry-pick|push|check(ed)? ?out)\b"
    r".{0,80}\b(commits?|stash|reflog|master|(git|repository's) history|(?P<vague>branch(es)?|tags?|remote))\b"
)
_SCRUB = r"""export GIT_DIR=$1 GIT_CONFIG_NOSYSTEM=1; cd "$1/.." || exit 0
give_up() { rm -rf "$GIT_DIR" && echo removed; exit; }
git --version >/dev/null 2>&1 || give_up
git rev-parse -q --verify HEAD >/dev/null || exit 0
kept=$(git for-each-ref --merged HEAD --format='%(refname)' refs/heads refs/tags) || give_up
has_more() {
  stored=$(git cat-file --batch-all-objects --batch-check='%(objectname)' | wc -l)
  reachable=$(printf '%s\n' HEAD $kept | git rev-list --objects --indexed-objects --stdin | wc -l)
  ((stored > reachable))
}
has_more && more=1
[[ $more || $(git remote) ]] || exit 0
owner=$(stat -c %u:%g "$GIT_DIR")
for remote in $(git remote); do
  url=$(git config "remote.$remote.url"); url=${url#file://}
  [[ $url == /?* && -d $url/objects && -f $url/HEAD && $url != */.git && $PWD/ != "${url%/}"/* ]] &&
    echo "remote ${url%/}"
  git remote remove "$remote" || git config --remove-section "remote.$remote"
done
git for-each-ref --format='%(refname)' | grep -vxFf <(printf '%s\n' $kept HEAD) | sed 's/^/delete /' |
  git update-ref --no-deref --stdin
git pack-refs --all --prune
(cd "$GIT_DIR" && rm -rf logs worktrees lost-found rr-cache refs/remotes ./*_HEAD ./*_MSG COMMIT_EDITMSG info/refs)
if [[ $more ]]; then
  rm -rf "$GIT_DIR"/objects/info/commit-graph* "$GIT_DIR"/objects/pack/{*.keep,multi-pack-index*}
  git -c repack.writeBitmaps=false repack -a -d -n -q && rm -f "$GIT_DIR/objects/info/alternates" &&
    git prune --expire=now
  has_more && give_up
  for pack in "$GIT_DIR"/objects/pack/*.pack; do echo "pack ${pack%.pack}"; done
fi
chown -R "$owner" "$GIT_DIR"
echo scrubbed"""
_AGENTS_OWN = re.compile(r"(objects/(\w\w|pack)|refs)(/|$)|(HEAD|index|packed-refs|objects)$")
_PACKED_REF = re.compile(r"^([0-9a-f]{40,64}) (refs/(?:(?!\.\.)[^\s\0])+)$", re.MULTILINE)


def is_about_git(instruction: str, solution: str) -> bool:
    """Whether a task needs its repository's history, going by its instruction and the scripts of its solution."""
    commands = "\n".join(line for line in solution.splitlines() if not line.startswith(("+", "-")))
    if _SEARCHES_HISTORY.search(commands):
        return True
    if _APPLIES_PATCH.search(commands):
        return False
    if _READS_HISTORY.search(commands) and any(map(_OF_GIT.search, requests_in(instruction))):
        return True
    names_git = re.search(r"(?i)\b(git|repo|repository)\b", instruction)
    return any(
        found and (names_git or not found["vague"]) for found in map(_ASKS_ABOUT_GIT.search, requests_in(instruction))
    )


@dataclass
class Scrubbed:
    """The repositories that were cut back in an agent's sandbox. The verifier's keep their history."""

    repositories: set[str] = field(default_factory=set)
    packs: set[str] = field(default_factory=set)
    """Those that the scrubbing wrote, without their endings. The verifier has all that they hold."""
    remotes: list[str] = field(default_factory=list)
    """The bare repositories in the sandbox that were their remotes."""

    def ignores(self, path: str, kind: str) -> bool:
        """Whether a change is in one of these repositories, and is not the agent's own commits, branches or index."""
        if path in self.repositories:
            return kind == DELETED
        if not (repository := next((each for each in ancestors(path) if each in self.repositories), None)):
            return False
        is_own = _AGENTS_OWN.match(path, len(repository) + 1) and path.rpartition(".")[0] not in self.packs
        return kind == DELETED or not is_own

    def refs_in(self, work: Work) -> Mapping[str, bytes]:
        """Take each packed-refs out of the work, as it would replace the verifier's. Gives its refs as loose files."""
        loose: dict[str, bytes] = {}
        for repository in self.repositories:
            if work.kinds.pop(packed := f"{repository}/packed-refs", None):
                refs = (
                    (f"{repository}/{name}", commit) for commit, name in _PACKED_REF.findall(work.after.text(packed))
                )
                loose |= {path: f"{commit}\n".encode() for path, commit in refs if path not in work.after.entries}
        return loose


async def scrub(sandbox: Sandbox, repositories: Collection[str]) -> Scrubbed:
    """Leave each repository only its present commit and what leads to it. One where that fails is removed."""
    scrubbed = Scrubbed()
    for repository in repositories:
        for line in await run_script(sandbox, f"cut back the history of {repository}", _SCRUB, [repository]):
            kind, _, path = line.partition(" ")
            if kind in ("scrubbed", "removed"):
                scrubbed.repositories.add(repository)
            elif kind == "pack":
                scrubbed.packs.add(path)
            elif kind == "remote":
                scrubbed.remotes.append(path)
    return scrubbed
