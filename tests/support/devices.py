"""Tests that need CUDA are skipped without it, and the summary says so."""

import pytest

import sdfcanvas as sc

needs_nvidia = pytest.mark.skipif(
    not any("NVIDIA" in adapter.name for adapter in sc.adapters()), reason="needs an NVIDIA GPU"
)
