"""What benchmarks share: the `--data` option, the stopwatches and the table rows."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path


def parser_with_data(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    return parser


def data_folder(description: str | None) -> Path:
    """For a benchmark that has no other option."""
    folder: Path = parser_with_data(description).parse_args().data
    return folder


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    """Processor time, which other programs' load does not skew."""
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def run_python(*command: object, cwd: Path | None = None, times: int = 1) -> tuple[float, float]:
    """A Python process's best time in seconds, and its peak memory in MB."""
    best, memory = float("inf"), 0.0
    for _ in range(times):
        start = time.perf_counter()
        quiet = subprocess.DEVNULL
        process = subprocess.Popen([sys.executable, *map(str, command)], cwd=cwd, stdout=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        if status:
            raise SystemExit(f"failed: {command}")
        best, memory = min(best, time.perf_counter() - start), usage.ru_maxrss / 1024
    return best, memory


def report(rows: Iterable[Sequence[object]]) -> None:
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
