# Tests with the real readers of datasets. PyTorch alone takes gigabytes, so they get an environment of their own.

READERS := $(CURDIR)/.venv-readers/bin

.PHONY: test-readers

# `build` leaves the extension in python/, where this environment finds it too.
test-readers: adapter .venv-readers/ready
	-scripts/install-system.sh libgl1 libglib2.0-0
	PYTHONPATH=$(CURDIR)/python $(READERS)/pytest -q tests/readers

.venv-readers/ready: tests/readers/requirements.txt
	$(PYTHON) -m venv .venv-readers
	$(READERS)/pip install --quiet --requirement $<
	touch $@
