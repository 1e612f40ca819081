# The Makefile includes this. It needs clang and its libFuzzer: make fuzz FUZZ_SECONDS=60

FUZZ_SECONDS ?= 900
FUZZ_BUILD := build/fuzz
FUZZERS := $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_FLAGS := -g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: fuzz fuzz-engine

fuzz: $(FUZZERS:%=run-%) ## Run each libFuzzer target for FUZZ_SECONDS

$(FUZZ_BUILD)/build.ninja: | $(VENV)/base.stamp
	CC=clang $(BIN)/meson setup $(@D) -Dpython=false -Dbuildtype=plain -Db_ndebug=false \
		-Dc_args='$(FUZZ_FLAGS) -fsanitize=fuzzer-no-link'

fuzz-engine: $(FUZZ_BUILD)/build.ninja
	$(BIN)/ninja -C $(FUZZ_BUILD) --quiet src/libtowpath.a

run-fuzz_%: tests/fuzz/fuzz_%.c fuzz-engine
	clang $(FUZZ_FLAGS) -fsanitize=fuzzer -D_GNU_SOURCE -Isrc -Iinclude -Itests/c $< \
		$(FUZZ_BUILD)/src/libtowpath.a -lm -o $(FUZZ_BUILD)/fuzz_$*
	mkdir -p $(FUZZ_BUILD)/corpus_$*
	$(FUZZ_BUILD)/fuzz_$* -max_total_time=$(FUZZ_SECONDS) -max_len=1024 -verbosity=0 \
		-print_final_stats=1 -dict=tests/fuzz/words.dict -artifact_prefix=$(FUZZ_BUILD)/ \
		$(FUZZ_BUILD)/corpus_$*
