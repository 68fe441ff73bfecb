import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from knotbench.installation import put_own_programs_on_path

SHARED = Path(__file__).parents[2] / "shared"

os.environ.setdefault("OMP_NUM_THREADS", "1")
put_own_programs_on_path()
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that no worker is left with one at the end."""
    slowest = ("test_installed_demo.py", "test_slurm.py", "test_packed.py", "test_finished_folds.py")
    items.sort(key=lambda item: item.path.name not in slowest)


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def require():
    """Skip for want of a program, except in CI, which must have them all."""

    def find(program):
        if path := shutil.which(program):
            return path
        return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {program}")

    return find


@pytest.fixture(scope="session")
def knotbench():
    """Run the command. Unless `fails`, it must succeed; either way it must print no traceback."""

    def run(*arguments, fails=False, **options):
        command = [sys.executable, "-m", "knotbench", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert (done.returncode != 0) == fails, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
