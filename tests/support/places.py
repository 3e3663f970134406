"""Where the checkout's files are."""

from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
ROOT = TESTS.parent
STORED = TESTS / "stored"
