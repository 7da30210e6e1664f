"""The process that a worker starts for one training job."""

import os
import signal
import sys
import threading

from evalhub import bootstrap

if __name__ == "__main__":
    stopping, worker = threading.Event(), os.getppid()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    bootstrap.start()
    from runs.training.working import work_on

    work_on(int(sys.argv[1]), lambda: stopping.is_set() or os.getppid() != worker)
