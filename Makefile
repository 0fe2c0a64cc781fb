PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: install demo test test-lowest lint bench thingsvision check-installs

install: $(READY)

$(READY): pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

demo: $(READY)
	$(BIN)/labels-matter run toy

test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# The quick tests, with every package at the lowest version that pyproject.toml allows.
test-lowest:
	test -x .venv-lowest/bin/python || $(PYTHON) -m venv .venv-lowest
	.venv-lowest/bin/python scripts/lowest_versions.py >.venv-lowest/pins.txt
	.venv-lowest/bin/python -m pip install --quiet --requirement .venv-lowest/pins.txt --editable .
	OMP_NUM_THREADS=1 .venv-lowest/bin/python -m pytest -m 'not workflow and not slurm'

lint: $(READY)
	$(BIN)/ruff check . scripts/inject-faults
	$(BIN)/ruff format --check . scripts/inject-faults
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakemake --lint

bench: $(READY)
	$(BIN)/python -m benchmarks

# A second peer for the `extract` benchmark. It needs Python 3.11, for its PyTorch and TensorFlow.
thingsvision:
	$(PYTHON) -m venv .venv-thingsvision
	.venv-thingsvision/bin/python -m pip install --quiet thingsvision==2.7.3
	touch .venv-thingsvision/.installed

check-installs: $(READY)
	scripts/check-installs
