"""Processor time and memory, of this process or another, with all that it has started."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

SUCHLIKE = [sys.executable, "-m", "suchlike"]

# A child starts with its parent's peak, so a small process stands between.
_BETWEEN = """
import resource, subprocess, sys
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
sys.exit(done.stderr if done.returncode else 0)
"""


def of_command(*command):
    """Its processor seconds, and the megabytes of its largest process."""
    output = subprocess.check_output([sys.executable, "-Sc", _BETWEEN, *map(str, command)])
    seconds, peak = map(float, output.split())
    return seconds, peak / 1e6 * (1 if sys.platform == "darwin" else 1024)


def of_call(call, pid=None):
    """The processor seconds that this process, or another, spends with its children on `call`.

    Those of other processes come in steps of 10 ms.
    """
    before, start = _of_others(pid), time.process_time()
    call()
    own = 0 if pid else time.process_time() - start
    return own + _of_others(pid) - before


def _of_others(pid):
    process = psutil.Process(pid)
    seconds = sum(process.cpu_times()[0 if pid else 2 : 4])
    for child in process.children(recursive=True):
        with suppress(psutil.Error):
            seconds += sum(child.cpu_times()[:2])
    return seconds
