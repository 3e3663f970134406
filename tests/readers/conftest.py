"""Keeps the readers off the network and out of the home folder. They read these variables on import."""

import os
import sys
import tempfile

SCRATCH = tempfile.TemporaryDirectory()
os.environ.update(
    HF_HOME=SCRATCH.name,
    HF_HUB_OFFLINE="1",
    NO_ALBUMENTATIONS_UPDATE="1",
    YOLO_AUTOINSTALL="0",
    YOLO_CONFIG_DIR=SCRATCH.name,
    YOLO_OFFLINE="1",
)


def refuse_lookups(event, arguments):
    if event == "socket.getaddrinfo":
        raise RuntimeError(f"a reader tried to reach {arguments[0]}")


sys.addaudithook(refuse_lookups)


def pytest_unconfigure():
    SCRATCH.cleanup()
