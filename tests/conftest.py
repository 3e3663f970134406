import pytest

import sdfcanvas as sc


@pytest.fixture(params=["cpu", "gpu"])
def engine(request):
    """Both engines. With no adapter, not even a software one, the GPU's tests fail."""
    return request.param


def pytest_report_header():
    return f"adapters: {sc.adapters()}"
