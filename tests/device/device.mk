# Tests of devices. The Makefile includes this.

.PHONY: test-device

test-device: $(VENV)/dev.stamp install ## Test on the emulated GPU, and compile every kernel with NVRTC
	$(BIN)/python -m pytest -n $(JOBS) tests/device $(ARGS)
