"""Runs a test's program in a new interpreter."""

import os
import subprocess
import sys
import textwrap

from support.places import TESTS

PRELUDE = "import os, sys, time\nimport numpy as np\nimport sdfcanvas as sc\nENGINE = sys.argv[1]\n"


def run(program, engine="auto", prelude=PRELUDE, **variables):
    """The program must exit with 0 and write nothing to stderr. Returns what it printed."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SDFCANVAS_")}
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", prelude + textwrap.dedent(program), engine]
    done = subprocess.run(command, env=environment | variables, cwd=TESTS, capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
