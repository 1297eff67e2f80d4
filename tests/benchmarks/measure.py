"""Timing, peak memory and the rows of the result table."""

import multiprocessing
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple

WORDSCOPE_PATH = Path(sys.executable).with_name("wordscope")
TIMEOUT_SECONDS = 3600


def format_duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{1000 * seconds:.3g} ms"


@dataclass
class Row:
    job: str
    interface: str
    seconds: float
    peer: tuple[str, float] | None = None  # The peer's name and seconds.
    peak_megabytes: float = 0
    notes: str = ""

    def __str__(self):
        peer = f"{self.peer[0]} {format_duration(self.peer[1])}" if self.peer else ""
        ratio = f"{self.peer[1] / self.seconds:.1f}x" if self.peer else ""
        memory = f"{self.peak_megabytes:,.0f}" if self.peak_megabytes else ""
        cells = self.job, self.interface, format_duration(self.seconds), peer, ratio, memory, self.notes
        return f"| {' | '.join(cells)} |"


class CommandMeasurement(NamedTuple):
    seconds: float
    peak_megabytes: float
    stdout: str

    def to_row(self, job, peer=None, notes=""):
        return Row(job, "command", self.seconds, peer, self.peak_megabytes, notes)


def time_call(function, *arguments, **options):
    """Return the duration of one call in seconds, and its result."""
    start_time = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start_time, result


def measure_seconds(function, *arguments, repeat_count=1):
    """Return the median duration of `repeat_count` calls."""
    return median(time_call(function, *arguments)[0] for _ in range(repeat_count))


def measure_command(*arguments, repeat_count=1):
    """Run `wordscope` with `arguments`. Return the median duration, the peak memory and the last output."""
    command = [WORDSCOPE_PATH, *map(str, arguments)]
    durations = []
    peak_megabytes = 0
    for _ in range(repeat_count):
        start_time = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            if time.perf_counter() - start_time > TIMEOUT_SECONDS:
                process.kill()
                raise subprocess.TimeoutExpired(command, TIMEOUT_SECONDS)
            peak_megabytes = max(peak_megabytes, _read_peak_megabytes(process.pid))
            time.sleep(0.01)
        durations.append(time.perf_counter() - start_time)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
    return CommandMeasurement(median(durations), peak_megabytes, process.stdout.read().decode())


def _read_peak_megabytes(pid="self"):
    """Return the peak resident set size. Unlike getrusage, it excludes the parent's memory at the fork."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith("VmHWM")), 0)


def _call_with_peak_memory(function, arguments):
    return function(*arguments), _read_peak_megabytes()


def run_in_subprocess(function, *arguments):
    """Call `function` in a new process, and return its result and the peak memory in megabytes."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_call_with_peak_memory, function, arguments).result()
