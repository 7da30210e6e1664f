"""Starts a sandbox's commands, reaps their processes, and ends those that pass the limit on time or on memory."""

import _thread
import os
import resource
import select
import time

from evalhub.engine.sandboxes.bubblewrap.inside.frames import CHUNK_BYTES, DONE, Output, attempt, reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

SIGKILL, SIGSTOP = 9, 19
RLIMIT_LOCKS = 10
"""A limit that Linux ignores. Its value marks a command's descendants, whatever session or parent they move to."""
FIRST_MARK = 1_000_000
OWN_THREADS = 3
"""The supervisor's threads during one command. Linux counts them towards the limit on processes."""
PIPE_BYTES = 1024 * 1024
"""The most that a pipe can be made to hold."""
INODE_BYTES = 1024
FILL_RATE = 4 * 1024**3
"""Bytes a second at which a process may take memory. The less room is left, the sooner memory is measured again."""
MIN_PAUSE, MAX_PAUSE = 0.01, 0.25


class Processes:
    def __init__(self, memory_bytes: int, max_processes: int, writable: list[str], events: select.epoll) -> None:
        self._memory_bytes, self._max_processes, self._events = memory_bytes, max_processes, events
        # No path from the root is used later, as a command may close the root to its owner.
        os.chdir("/proc")
        self._nowhere = os.open("/dev/null", os.O_WRONLY)
        self._file_systems = [os.open(place, os.O_PATH) for place in writable]
        self._mark = FIRST_MARK
        self._endings: dict[int, int] = {}
        """For each command's process, the pipe that is to be told its status."""
        self._forking, self._has_forked = _thread.allocate_lock(), _thread.allocate_lock()
        _thread.start_new_thread(self._reap, ())

    def run(self, connection: int, request: "dict[str, Any]") -> None:
        """Run a command until it ends, its time is up or the host hangs up."""
        given = memoryview(request["given"])
        (stdin, feed), (output, stdout), (errors, stderr) = os.pipe(), os.pipe(), os.pipe()
        streams = {output: Output(request["max_bytes"]), errors: Output(request["max_bytes"])}
        pid, mark, ending = self._start(request, (stdin, stdout, stdout if request["merge_streams"] else stderr))
        for descriptor in (stdin, stdout, stderr):
            os.close(descriptor)
        waiting = select.poll()
        for descriptor in (connection, ending, *streams):
            waiting.register(descriptor, select.POLLIN)
        waiting.register(feed, select.POLLOUT)
        for descriptor in (feed, *streams):
            os.set_blocking(descriptor, False)
        status, deadline = b"", time.monotonic() + request["seconds"]
        while not status and (left := deadline - time.monotonic()) > 0:
            for descriptor, event in waiting.poll(min(left, 3600) * 1000):
                if descriptor == ending:
                    status = os.read(ending, 8)
                elif descriptor == connection:
                    deadline = 0
                elif descriptor in streams:
                    if (data := attempt(os.read, descriptor, CHUNK_BYTES)) == b"":
                        waiting.unregister(descriptor)
                    streams[descriptor].add(data or b"")
                elif event & select.POLLERR or not (given := given[attempt(os.write, feed, given) or 0 :]):
                    waiting.unregister(feed)
                    os.close(feed)
                    feed = -1
        if not status:
            _kill_command(pid, mark)
            os.read(ending, 8)
        for descriptor, stream in streams.items():
            stream.add(attempt(os.read, descriptor, PIPE_BYTES) or b"")
            # What it left in the background may still write, and would die of a closed pipe.
            self._events.register(descriptor, select.EPOLLIN)
        attempt(os.close, feed)
        os.close(ending)
        reply(connection, DONE, status, streams[output].kept(), streams[errors].kept())

    def spawn(self, connection: int, request: "dict[str, Any]", output: int) -> None:
        """Run a program that reads from the connection, until it ends or the host hangs up."""
        pid, mark, ending = self._start(request, (connection, output, self._nowhere))
        os.close(output)
        waiting = select.poll()
        waiting.register(connection, select.POLLHUP)
        waiting.register(ending, select.POLLIN)
        if ending not in dict(waiting.poll()):
            _kill_command(pid, mark)
        os.close(ending)

    def _start(self, request: "dict[str, Any]", streams: tuple[int, int, int]) -> tuple[int, int, int]:
        """The new process, its mark, and a pipe that gives its exit status."""
        ending, told = os.pipe()
        with self._forking:
            self._mark += 1
            if not (pid := os.fork()):
                self._execute(request, streams)
            self._endings[pid] = told
            if self._has_forked.locked():
                self._has_forked.release()
            return pid, self._mark, ending

    def _execute(self, request: "dict[str, Any]", streams: tuple[int, int, int]) -> "NoReturn":
        words, variables, workdir = request["words"], request["variables"], request["workdir"]
        status = 126
        try:
            os.setsid()
            for number, descriptor in enumerate(streams):
                os.dup2(descriptor, number)
            most = self._max_processes + OWN_THREADS
            for limit, value in ((resource.RLIMIT_NPROC, most), (RLIMIT_LOCKS, self._mark), (resource.RLIMIT_CORE, 0)):
                allowed = resource.getrlimit(limit)[1]
                resource.setrlimit(limit, (value if allowed == resource.RLIM_INFINITY else min(value, allowed),) * 2)
            attempt(os.makedirs, workdir)
            os.chdir(workdir)
            folders = [""] if "/" in words[0] else variables.get("PATH", "").split(":")
            for folder in folders:
                if os.path.isfile(path := os.path.join(folder, words[0])):
                    os.execve(path, words, variables)
            status = 127
            os.write(2, os.fsencode(f"{words[0]}: command not found\n"))
        except (OSError, ValueError) as error:
            os.write(2, os.fsencode(f"{words[0]}: {error}\n"))
        finally:
            os._exit(status)

    def _reap(self) -> None:
        while True:
            if not (ended := attempt(os.wait)):
                self._has_forked.acquire()
                continue
            with self._forking:
                told = self._endings.pop(ended[0], None)
            if told is not None:
                code = os.waitstatus_to_exitcode(ended[1])
                attempt(os.write, told, b"%d" % (code if code >= 0 else 128 - code))
                os.close(told)

    def limit_memory(self) -> float:
        """Kill the largest processes while the sandbox is over its limit. Return the seconds until the next look."""
        room = self._memory_bytes
        for files in map(os.statvfs, self._file_systems):
            room -= (files.f_files - files.f_ffree) * INODE_BYTES
        sizes = {pid: _resident_bytes(pid) for pid in _pids()}
        if sum(sizes.values()) > room:
            # Forked processes share pages. Dividing those between them takes too long to do at every look.
            sizes = {pid: _proportional_bytes(pid) or _resident_bytes(pid) for pid in sizes}
        room -= sum(sizes.values())
        for pid in sorted(sizes, key=sizes.__getitem__, reverse=True) if room < 0 else ():
            attempt(os.kill, pid, SIGKILL)
            if (room := room + sizes[pid]) >= 0:
                break
        return min(max(room / FILL_RATE, MIN_PAUSE), MAX_PAUSE)


def _pids() -> list[int]:
    return [int(name) for name in os.listdir(".") if name.isdigit() and name != "1"]


def _figures(path: str) -> bytes:
    if (descriptor := attempt(os.open, path, os.O_RDONLY)) is None:
        return b""
    text = attempt(os.read, descriptor, 8192)
    os.close(descriptor)
    return text or b""


def _kilobytes(text: bytes, *names: bytes) -> int:
    return sum(int(rest.split(None, 1)[0]) for name in names if (rest := text.partition(b"\n%b:" % name)[2]))


def _resident_bytes(pid: int) -> int:
    text = _figures(f"{pid}/status")
    # Once a process's first thread has ended, only the others show its memory.
    for thread in () if b"\nRssAnon:" in text else attempt(os.listdir, f"{pid}/task") or ():
        if b"\nRssAnon:" in (text := _figures(f"{pid}/task/{thread}/status")):
            break
    return 1024 * _kilobytes(text, b"RssAnon", b"RssShmem", b"VmSwap")


def _proportional_bytes(pid: int) -> int:
    return 1024 * _kilobytes(_figures(f"{pid}/smaps_rollup"), b"Pss_Anon", b"Pss_Shmem", b"SwapPss")


def _kill_command(pid: int, mark: int) -> None:
    """Kill a command and its descendants. All are stopped first, so that none can take a dead one's place."""
    attempt(os.killpg, pid, SIGSTOP)
    stopped = {pid}
    while found := {each for each in _pids() if each not in stopped and b" %d " % mark in _file_locks(each)}:
        for each in found:
            attempt(os.kill, each, SIGSTOP)
        stopped |= found
    attempt(os.killpg, pid, SIGKILL)
    for each in stopped:
        attempt(os.kill, each, SIGKILL)


def _file_locks(pid: int) -> bytes:
    return _figures(f"{pid}/limits").partition(b"Max file locks")[2].partition(b"\n")[0]
