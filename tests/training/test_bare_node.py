"""A GPU node has the Python that came with its torch, which is older than the package's."""

import subprocess
import sys

import pytest

OWN_FILES = """
import sys, knotbench.training.__main__, knotbench.dmfold.task, benchmarks.twodrna, benchmarks.twodrna_profile
import knotbench.training.trainer, knotbench.twodrna.packed, knotbench.twodrna.winograd
for name, module in sys.modules.items():
    if name.startswith(("knotbench", "benchmarks")):
        print(module.__file__)
"""


def test_what_the_trainer_imports_is_valid_python_3_12(require, pytestconfig):
    pytest.importorskip("triton", reason="Triton is only built for Linux")
    listing = subprocess.check_output([sys.executable, "-c", OWN_FILES], cwd=pytestconfig.rootpath, text=True)
    files = listing.splitlines()
    assert any(file.endswith("kernels.py") for file in files)
    # F821 finds the annotations that name a class too early.
    command = [require("ruff"), "check", "--isolated", "--target-version", "py312", "--select", "F821"]
    checked = subprocess.run([*command, *files], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
