# Every target sets up what it needs, given python3, a C compiler and make.
# ARGS goes to the tool behind test-python, test-pandas or bench: make bench ARGS="--suite join"

PYTHON ?= python3
WERROR ?= true
JOBS ?= 2

# test-oldest runs this file again with other values for these three.
VENV := .venv
PACKAGE_BUILD := build/python
PANDAS := pandas

BIN := $(abspath $(VENV))/bin
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# meson-python looks for meson and ninja on the path.
export PATH := $(BIN):$(PATH)

c_files = $(sort $(shell find $(1) -name '*.[ch]'))
C_FILES = $(call c_files,include src binding tests/c)

.PHONY: help demo install test lint test-c test-python test-pandas test-packaging test-oldest \
	test-slow bench format clean
.NOTPARALLEL:

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-15s %s\n", $$1, $$2 }' Makefile

demo: install ## Run a pandas program in stock and in towpath, and compare
	$(BIN)/python examples/demo.py

# ---- Setting up

$(VENV)/base.stamp: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(PIP_INSTALL) 'pip>=23.1' meson-python meson ninja numpy '$(PANDAS)' pyarrow
	@touch $@

$(VENV)/dev.stamp: requirements-dev.txt $(VENV)/base.stamp
	$(PIP_INSTALL) -r requirements-dev.txt
	@touch $@

# An editable install would run ninja on every import. The kept build folder makes this one quick.
install: $(VENV)/base.stamp ## Build the package, and install it in .venv
	$(PIP_INSTALL) --no-build-isolation --no-deps -Cbuild-dir=$(PACKAGE_BUILD) \
		-Csetup-args=-Dwerror=$(WERROR) .

C_BUILDS := build/c-plain build/c-address build/c-thread
build/c-plain/build.ninja: SANITIZERS := none
build/c-address/build.ninja: SANITIZERS := address,undefined
build/c-thread/build.ninja: SANITIZERS := thread

build/c-%/build.ninja: | $(VENV)/base.stamp
	$(BIN)/meson setup $(@D) -Dpython=false -Dtests=true -Dwerror=$(WERROR) \
		-Dbuildtype=debugoptimized -Db_ndebug=false -Db_sanitize=$(SANITIZERS)

# ---- Checking

test: lint test-c test-python ## Run the linters, the C tests and the Python tests

# $(call tidy,BUILD,FOLDERS). A template compiles only inside the files that include it.
tidy = printf '%s\n' $(filter-out %_tmpl.h,$(call c_files,$(2))) | xargs -P $(JOBS) -n 1 \
	$(BIN)/clang-tidy -p $(1) --quiet --extra-arg=-Wno-unknown-warning-option

lint: $(VENV)/dev.stamp install build/c-plain/build.ninja ## Check style, types and layers
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/python tools/check_layers.py
	@echo clang-format
	@$(BIN)/clang-format --dry-run -Werror $(C_FILES)
	$(BIN)/ninja -C build/c-plain --quiet
	@echo clang-tidy
	@$(call tidy,build/c-plain,src tests/c)
	@$(call tidy,$(PACKAGE_BUILD),binding)

test-c: $(C_BUILDS:=/build.ninja) ## Run the C tests: plain, under ASan and UBSan, and under TSan
	for build in $(C_BUILDS); do $(BIN)/meson test -C $$build --print-errorlogs || exit; done

test-python: $(VENV)/dev.stamp install ## Run the Python tests
	$(BIN)/python -m pytest -n $(JOBS) $(ARGS)

test-pandas: $(VENV)/dev.stamp install ## Check that pandas' own tests pass as they do in stock
	$(BIN)/python tests/pandas_suite/run.py $(ARGS)

test-packaging: $(VENV)/dev.stamp ## Install the last commit from a wheel and from Git, and run it
	$(BIN)/python -m pytest tests/packaging

test-oldest: ## Run test-python and test-pandas on the oldest supported pandas
	$(MAKE) test-python test-pandas \
		VENV=build/venv-oldest PACKAGE_BUILD=build/python-oldest PANDAS='pandas==3.0.*'

test-slow: test-pandas test-packaging test-oldest ## Run test-pandas, test-packaging and test-oldest

# ---- Measuring and tidying

bench: install ## Compare with stock pandas and the newest Polars and DuckDB
	@$(PIP_INSTALL) --upgrade polars duckdb
	@$(BIN)/python -m bench $(ARGS)
	@echo
	@$(BIN)/python -m bench.small_calls

format: $(VENV)/dev.stamp ## Format the Python and the C
	$(BIN)/ruff check --fix-only --quiet
	$(BIN)/ruff format
	@$(BIN)/clang-format -i $(C_FILES)

clean: ## Remove builds, benchmark data and caches, but not .venv
	rm -rf build dist .hypothesis .mypy_cache .pytest_cache .ruff_cache
	find bench examples python tests tools -name __pycache__ -prune -exec rm -rf {} +
