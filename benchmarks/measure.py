"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

KNOTBENCH = str(Path(sys.executable).with_name("knotbench"))


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_mb: float


def measure(*command: object, cwd: Path | None = None) -> Cost:
    """Run a command in a new process."""
    start = time.perf_counter()
    words = [str(word) for word in command]
    with subprocess.Popen(
        words, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(words)} failed:\n{output}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
