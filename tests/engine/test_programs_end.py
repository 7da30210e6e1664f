"""A program of the user's that runs outside a sandbox does not outlive the process that started it."""

import os
import select
import subprocess
import sys

WORKER = """
import asyncio, sys
from evalhub.engine.core.programs import run_program

async def main():
    words = ["sh", "-c", 'exec > "$0"; sleep 60 & sleep 60', sys.argv[1]]
    running = asyncio.create_task(run_program(words, "", 60, {}))
    for _ in range(100):
        await asyncio.sleep(0)
    print("started", flush=True)
    await running

asyncio.run(main())
"""


def test_a_program_and_its_children_end_when_their_worker_is_killed(tmp_path):
    os.mkfifo(fifo := tmp_path / "held")
    with subprocess.Popen([sys.executable, "-c", WORKER, fifo], stdout=subprocess.PIPE) as worker, fifo.open() as held:
        assert worker.stdout.readline() == b"started\n"
        worker.kill()
        assert select.select([held], [], [], 30)[0] == [held]  # which it is once no process holds the other end
