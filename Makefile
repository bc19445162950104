PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow test-all test-oldest test-light test-tutorials lint bench reference classic docs

demo: .venv/.runtime
	$(BIN)/bagbench run quick --out runs/quick

test: .venv/.dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal -m "not slow"

test-slow: .venv/.dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal -m slow

test-all: test test-slow

# The tests under the lowest version that pyproject.toml allows of each direct dependency.
test-oldest:
	$(PYTHON) -m venv --clear .venv/oldest
	sed -n '/^dependencies/,/^]/s/ *"\(.*\)>=\(.*\)",/\1==\2/p' pyproject.toml > .venv/oldest/lowest.txt
	.venv/oldest/bin/pip install --quiet --constraint .venv/oldest/lowest.txt --editable '.[test]'
	NUMBA_CACHE_DIR=$(CURDIR)/.venv/oldest/numba .venv/oldest/bin/pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

test-light:
	PYTHON=$(PYTHON) .ci/light-install

test-tutorials:
	PYTHON=$(PYTHON) .ci/tutorials

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

# A, B and bagbench side by side. The other benchmarks are bench-NAME, for perf/NAME.py.
bench: bench-speed

bench-%: .venv/.runtime
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 $(BIN)/python -m perf.$* $(ARGS)

# Runs the paper's study, and makes it the reference run that ships in the package.
reference: .venv/.runtime
	$(BIN)/bagbench run paper --repeats 5 --out runs/paper
	$(BIN)/python -m perf.ship_reference runs/paper
	$(BIN)/bagbench report paper --out docs/reference-report.html --export runs/paper/export
	cp runs/paper/export/cd-nemenyi.png runs/paper/export/pareto-ranks.png docs/figures/
	chromium --headless --hide-scrollbars --window-size=1100,1255 --screenshot=docs/figures/report.png docs/reference-report.html

classic: .venv/.runtime
	$(BIN)/pip install --quiet --editable '.[deep]'
	$(BIN)/bagbench run classic --out runs/classic
	cp runs/classic/results.csv runs/classic/manifest.json runs/classic/store.sqlite benchmark/reference/classic/

# The manual as a site, in build/site. Its Python reference needs the folders laid out as they are when installed.
docs: .venv/.dev
	rm -rf build/package
	mkdir -p build/package
	cp -R bagbench build/package
	cp -R analysis benchmark cli data reports build/package/bagbench
	PATH="$(CURDIR)/$(BIN):$$PATH" mkdocs build

# Some systems ship Python without ensurepip; their own pip can still fill the environment.
$(BIN)/pip:
	$(PYTHON) -m venv .venv || ($(PYTHON) -m venv --without-pip .venv && $(PYTHON) -m pip --python $(BIN)/python install pip)

.venv/.runtime: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet $(PIP_FLAGS) --editable '.[dev]'
	touch $@ .venv/.runtime
