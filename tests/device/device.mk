# Tests of devices. The Makefile includes this.

.PHONY: test-device mock-cuda gpu-wheels test-gpu bench-gpu

NVIDIA_WHEELS = $$($(BIN)/python -c 'import nvidia; print(nvidia.__path__[0])')
CUDA_HEADERS = -isystem$(NVIDIA_WHEELS)/cuda_runtime/include -isystem$(NVIDIA_WHEELS)/cuda_nvrtc/include
MOCK_CUDA := $(abspath build/mock-cuda)

# A libcuda made of the real cuda.h and the emulator.
mock-cuda: $(VENV)/dev.stamp install
	@mkdir -p $(MOCK_CUDA)
	$(CC) -std=c11 -O1 -Wall -Wextra -Werror -shared -fPIC -D_GNU_SOURCE -Isrc -Iinclude $(CUDA_HEADERS) \
		tests/device/mock_cuda.c $(PACKAGE_BUILD)/src/libtowpath.a -lm -Wl,--exclude-libs,ALL \
		-o $(MOCK_CUDA)/libcuda.so.1

test-device: mock-cuda ## Test on the emulated GPU and a mock CUDA, and compile every kernel with NVRTC
	$(BIN)/python -m pytest -n $(JOBS) tests/device $(ARGS)

# DEVICE=emulated and DEVICE=mock rehearse these without a GPU, and so without CuPy and PyTorch.
DEVICE ?= cuda
GPU_WHEELS ?= build/gpu-wheels
GPU_LIBRARIES ?= $(if $(filter cuda%,$(DEVICE)),cupy-cuda13x[ctk] torch)
GPU_NAME = $(patsubst mock,cuda,$(DEVICE))
ON_GPU = $(if $(filter mock,$(DEVICE)),LD_LIBRARY_PATH=$(MOCK_CUDA)) TOWPATH_TEST_DEVICE=$(GPU_NAME)
GPU_PYTHON = $(ON_GPU) build/venv-gpu/bin/python

gpu-wheels: $(VENV)/base.stamp ## Download all that test-gpu installs
	$(BIN)/python -m pip download --quiet --disable-pip-version-check -d $(GPU_WHEELS) \
		$(BASE_REQUIREMENTS) -r requirements-dev.txt $(GPU_LIBRARIES)

test-gpu bench-gpu: export PIP_NO_INDEX := 1
test-gpu bench-gpu: export PIP_FIND_LINKS := $(abspath $(GPU_WHEELS))

define prepare_gpu
	@test -d $(GPU_WHEELS) || { echo 'There is no $(GPU_WHEELS): run make gpu-wheels first.'; exit 1; }
	$(MAKE) mock-cuda VENV=build/venv-gpu PACKAGE_BUILD=build/python-gpu
	$(if $(GPU_LIBRARIES),build/venv-gpu/bin/python -m pip install --quiet $(GPU_LIBRARIES))
	$(GPU_PYTHON) -m towpath --device $(GPU_NAME) --version
endef

run_gpu_benchmark = $(GPU_PYTHON) -m bench.gpu --device $(GPU_NAME) $(if $(GPU_LIBRARIES),,--rehearse)

# The tests run one at a time, since some fill the card.
test-gpu: ## Run the device tests on a GPU, with CuPy and PyTorch, and then the benchmark. No network
	$(prepare_gpu)
	TOWPATH_TEST_LIBRARIES='$(GPU_LIBRARIES)' $(GPU_PYTHON) -m pytest tests/device $(ARGS)
	$(run_gpu_benchmark)

bench-gpu: ## Time the GPU beside CuPy and beside the CPU. No network
	$(prepare_gpu)
	$(run_gpu_benchmark) $(ARGS)
