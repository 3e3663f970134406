import pytest

import sdfcanvas as sc

pytest.register_assert_rewrite("support")

# These files run first, so that short ones are left to even out the workers.
LONGEST = ["test_size.py", "test_round_numbers.py", "test_accuracy.py", "test_limits.py", "test_delivery.py"]


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def engine(request):
    """Both engines. With no adapter, not even a software one, the GPU's tests fail."""
    return request.param


def pytest_report_header():
    return f"adapters: {sc.adapters()}"


def pytest_configure(config):
    # pytest-xdist would otherwise start with the files that have the most tests, and leave the longest for last.
    config.option.loadscopereorder = False


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node, error):
    # pytest-xdist replaces a worker that dies outside a test, and the run would pass.
    if error:
        pytest.exit(f"worker {node.gateway.id} crashed: {error}", pytest.ExitCode.TESTS_FAILED)


def pytest_collection_modifyitems(items):
    rank = {name: place for place, name in enumerate(LONGEST)}
    items.sort(key=lambda item: rank.get(item.path.name, len(rank)))
