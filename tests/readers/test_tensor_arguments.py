"""Datasets take PyTorch's tensors as arguments."""

import numpy as np
import pytest
import torch

import sdfcanvas as sc


def test_tensors_give_the_scenes_that_lists_do():
    whole = {"length": 4, "size": [32, 24], "count": 2, "seed": 7, "overlap": False}
    real = {"radius": [2.5, 4.5], "min_visible": 0.5, "colors": [[1.0, 0.75, 0.5], [0.5, 1.0, 1.0]], "background": 0.25}
    tensors = {name: torch.tensor(value, requires_grad=name in real) for name, value in (whole | real).items()}
    given, plain = sc.datasets.RandomShapes(**tensors), sc.datasets.RandomShapes(**whole, **real)
    np.testing.assert_array_equal(given.canvas(torch.tensor([3, 1])).render(), plain.canvas([3, 1]).render())
    np.testing.assert_array_equal(given[torch.tensor(2)][0], plain[2][0])
    with pytest.raises(TypeError, match="indices"):
        given.canvas(torch.ones(2, requires_grad=True))
