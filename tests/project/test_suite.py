"""The test suite's own set-up."""

import shutil
import subprocess
import sys

from support.places import TESTS

CRASHES_ONCE = """
import os, pathlib
if not pathlib.Path("crashed").exists():
    pathlib.Path("crashed").touch()
    os._exit(139)

def test_after_the_restart():
    assert pathlib.Path("crashed").exists()
"""


def test_a_worker_that_crashes_between_tests_fails_the_run(tmp_path):
    shutil.copy(TESTS / "conftest.py", tmp_path)
    (tmp_path / "test_crash.py").write_text(CRASHES_ONCE)
    command = [sys.executable, "-m", "pytest", "-q", "-n", "1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "worker gw0 crashed" in done.stdout + done.stderr
