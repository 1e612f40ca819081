# The hardening checks. The Makefile includes this.

HARDENING := test-allocations test-sizes test-growth test-soak test-soak-tsan test-aarch64
.PHONY: $(HARDENING)

test-slow: $(HARDENING)

SOAK_SECONDS ?= 1200
HARDENING_PATH := .:tests/python

test-allocations: $(VENV)/dev.stamp install ## Fail each allocation of every accelerated call in turn
	PYTHONPATH=$(HARDENING_PATH) $(BIN)/python -m pytest -n $(JOBS) tests/hardening/test_allocations.py $(ARGS)

test-sizes: $(VENV)/dev.stamp install ## Try the largest and oddest inputs. It needs 12 GiB of memory
	PYTHONPATH=$(HARDENING_PATH) $(BIN)/python -m pytest tests/hardening/test_sizes.py $(ARGS)

test-growth: install ## Check how time and memory grow from 5 to 50 million rows
	$(BIN)/python -m bench.growth.rows $(ARGS)

test-soak: $(VENV)/dev.stamp install ## Mix calls from several threads with forks, Ctrl-C and switching
	PYTHONPATH=$(HARDENING_PATH) $(BIN)/python tests/hardening/soak.py --seconds $(SOAK_SECONDS)

# Arrow's own allocators hide their order from TSan, and hold more locks in a fork than it can follow.
SOAK_TSAN := halt_on_error=1 die_after_fork=0 detect_deadlocks=0 report_thread_leaks=0 \
	hard_rss_limit_mb=8000 suppressions=tests/hardening/tsan.supp

test-soak-tsan: $(VENV)/dev.stamp ## The same, with the extension under TSan
	$(call install_sanitized,thread,thread)
	LD_PRELOAD="$$($(CC) -print-file-name=libtsan.so)" TSAN_OPTIONS='$(SOAK_TSAN)' \
		ARROW_DEFAULT_MEMORY_POOL=system PYTHONPATH=build/site-thread:$(HARDENING_PATH) \
		$(BIN)/python tests/hardening/soak.py --seconds $(SOAK_SECONDS) --sanitized

build/aarch64/build.ninja: | $(VENV)/base.stamp
	$(BIN)/meson setup $(@D) --cross-file tests/hardening/aarch64.ini -Dpython=false -Dtests=true \
		-Dwerror=$(WERROR) -Db_ndebug=false

# An older qemu keeps a record for each page of the terabytes that the spill heap reserves, and so
# fills the machine's memory.
test-aarch64: build/aarch64/build.ninja ## Run the C tests on aarch64, under qemu-user 9 or later
	@qemu-aarch64 --version | grep -Eq 'version (9|[1-9][0-9])\.' || \
		{ echo 'qemu-aarch64 must be version 9 or later.'; exit 1; }
	$(BIN)/meson test -C build/aarch64 --print-errorlogs --timeout-multiplier 10 $(ARGS)
