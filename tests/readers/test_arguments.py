"""PyTorch's tensors, Arrow's columns and OpenCV's contours as arguments."""

import cv2
import numpy as np
import pyarrow
import pytest
import torch

import sdfcanvas as sc

X = [4, 12, 20]


def centres(x):
    return sc.Canvas(24, 8).circle(x, 4, 2).annotate().centroid[:, 0]


@pytest.mark.parametrize("dtype", [torch.int32, torch.float16, torch.bfloat16, torch.float64])
def test_a_tensor_of_any_dtype(dtype):
    x = torch.tensor(X, dtype=dtype)
    assert centres(x) == pytest.approx(X) and centres(list(x)) == pytest.approx(X)


def test_a_tensor_that_needs_gradients_is_read_with_a_warning():
    x = torch.nn.Parameter(torch.tensor(X, dtype=torch.float32))
    with pytest.warns(sc.UsageWarning, match=r"x requires gradients.*\.detach\(\)") as caught:
        assert centres(x) == pytest.approx(X)
    assert caught[0].filename == __file__
    with pytest.warns(sc.UsageWarning, match="points requires gradients"):
        assert sc.Polygon([(0, 0), (x[0], 0), (0, x[1])]).bounds() == pytest.approx([0, 0, 4, 12])
    with torch.no_grad():
        assert centres(x) == pytest.approx(X)


@pytest.mark.parametrize("column", [pyarrow.array([51, None, 255]), pyarrow.chunked_array([[51, None], [255]])])
def test_a_null_is_skipped_and_leaves_the_others_integers(column):
    image = sc.Canvas(24, 8).circle(X, 4, 2, fill=sc.gray(column)).render(dtype=np.float32)
    np.testing.assert_allclose(image[4, X, ::3], [[0.2, 1], [0, 0], [1, 1]])


def test_torchs_dtypes_name_the_result():
    assert sc.Canvas(2, 2).render(dtype=torch.float16).dtype == np.float16
    with pytest.raises(TypeError, match=r"dtype must be one of .*torch\.bfloat16"):
        sc.Canvas(2, 2).render(dtype=torch.bfloat16)


def test_an_image_with_its_channels_first_is_refused():
    with pytest.raises(ValueError, match="move the channels last"):
        sc.Canvas.from_array(torch.zeros(3, 8, 8))


def test_the_warning_for_a_contour_says_what_works():
    mask = np.zeros((16, 16), np.uint8)
    mask[2:7, 3:12] = 1
    (points,), _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    with pytest.warns(sc.UsageWarning, match=r"points\.reshape\(-1, 2\)"):
        sc.Polygon(points)
    assert sc.Canvas(16, 16).polygon(points.reshape(-1, 2)).annotate().area == pytest.approx([cv2.contourArea(points)])
