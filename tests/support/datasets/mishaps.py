"""Writers that fill the disk or get killed, and so need a process of their own."""

import functools
import os

import psutil

import sdfcanvas as sc
from sdfcanvas.datasets import Generated

from support.datasets.folders import small, write


def write_within(limit, folder, format):
    """The system cuts a write short at the limit and then refuses more, as on a full disk."""
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    write(small(), folder, format)


def fatal_disc(fuse, rng):
    """Scene 25 kills its process, once, if the file `fuse` exists."""
    if rng.bit_generator.state["state"]["key"][1] == 25 and os.path.exists(fuse):
        os.unlink(fuse)
        psutil.Process().kill()
    return sc.Canvas(24, 24, background="white").circle(*rng.uniform(4, 20, (2, 3)), 5, fill=rng.random((3, 3)))


def fatal(folder, engine="cpu"):
    return Generated(functools.partial(fatal_disc, os.path.join(folder, "fuse")), 40, engine=engine)
