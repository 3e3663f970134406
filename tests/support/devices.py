"""For tests of results that stay on the GPU. Those that need CUDA are skipped without it, and the summary says so."""

import pytest

import sdfcanvas as sc

needs_nvidia = pytest.mark.skipif(
    not any("NVIDIA" in adapter.name for adapter in sc.adapters()), reason="needs an NVIDIA GPU"
)

# Each result that can stay on the GPU.
RESULTS = {
    "distance": lambda canvas, **options: canvas.distance(**options),
    "instances": lambda canvas, **options: canvas.annotate(**options).instances,
    "classes": lambda canvas, **options: canvas.annotate(**options).classes,
    "masks": lambda canvas, **options: canvas.annotate(**options).masks(),
    "full masks": lambda canvas, **options: canvas.annotate(**options).masks(visible=False),
}
