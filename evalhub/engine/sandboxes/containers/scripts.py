"""The shell scripts that run a container and its commands. They suit dash, bash and BusyBox.

Every command gets a *tag*, as its limit on resident memory. Linux ignores that limit, but children inherit it and /proc
shows it, so a command's processes can be found even after they have left its session.
"""

from shlex import quote

FIRST_TAG = 2**40
"""In kilobytes, and so large that a program that reads it sees no limit."""

# It uses only built-ins, so it works when no process can be started. Processes are stopped until no new one is found.
_KILL = """kill_command() {
  [ "$2" -gt 1 ] && kill -9 "-$2"; found=" "; more=1
  while [ "$more" ]; do more=
    for folder in /proc/[0-9]*; do pid=${folder#/proc/}
      case $found in *" $pid "*) continue;; esac
      while read -r _ name _ _ limit _; do [ "$name" = resident ] || continue
        [ "$limit" = "$1" ] && kill -STOP "$pid" && found="$found$pid " more=1; break
      done <"$folder/limits"
    done
  done
  kill -9 $found; echo "$1"
} 2>/dev/null"""

MAIN = f"""trap '' HUP INT QUIT TERM; {_KILL}
until (while read -r tag group; do kill_command "$tag" "$group"; done; exit 0); do :; done"""
"""The container's first process. It kills the commands that the host names, and ends when the host hangs up.

It does that in a child, because a shell reaps orphans only while it waits for one.
"""

KILL = f'echo $$; {_KILL}; kill_command "$1" "$2"'

BUILD_WATCHDOG = f'{_KILL}; read -r _ || for pause in 0 1 2; do sleep $pause; kill_command "$1" 0; done'
"""Runs on the host, and kills a build's processes unless it is told that the build has ended."""

ENTRYPOINT = """cd "$1"; shift; exec 9>&1 >/dev/null </dev/null
"$@" /bin/sh -c 'trap "" PIPE; echo >&9; exec sleep infinity 9>&-'; echo >&9"""
"""Runs an image's ENTRYPOINT in a folder, and prints a line once that has handed over to its command, or has ended."""


def for_spawn(tag: int, file_mb: int) -> str:
    """Prints its process id, and becomes the program in its arguments."""
    return f'exec 2>/dev/null; {_start(tag, file_mb)}; exec "$@"'


def for_run(tag: int, file_mb: int, workdir: str, given_bytes: int, merge_streams: bool) -> str:
    """Reads a mark, prints its process id, runs its arguments, and ends both streams with the mark and the status.

    The mark tells the host that the command is over, though a child may hold its streams. When the host has answered,
    what such a child writes is thrown away: with no reader, a server would die at its first line of log.
    """
    # The second cat takes what the command left unread. The last two name no file, to show whose processes they are.
    feed = f"command -p head -c {given_bytes} | {{ command -p cat; command -p cat >/dev/null; }} |"
    errors = 1 if merge_streams else 3
    command = f'(exec 2>&{errors} 3>&-; cd {quote(workdir)} && unset OLDPWD && exec "$@")'
    # A shell that cannot fork exits at once.
    full = f"trap 'echo The sandbox is at its limit on processes. >&{errors}; exit 126' EXIT"
    return (
        f"exec 3>&2 2>/dev/null; read -r evalhub_mark; {_start(tag, file_mb)}; trap : HUP INT TERM; {full}; "
        f"{feed if given_bytes else ''} {command} {'' if given_bytes else '</dev/null'}; "
        'set -- "$evalhub_mark" $?; trap - EXIT; command exec 4</proc/self/fd/1 5</proc/self/fd/3; '
        'echo "$@"; echo "$@" >&3; read -r _; '
        'exec >/dev/null 3>&-; for each in 4 5; do command -p cat - /dev/null/evalhub <&$each & done; exit "$2"'
    )


def _start(tag: int, file_mb: int) -> str:
    # Out of memory, Linux must kill a command, and not the first process, which would end the container.
    return f"echo 500 >/proc/self/oom_score_adj; ulimit -m {tag}; ulimit -f {file_mb * 2048}; ulimit -c 0; echo $$"
