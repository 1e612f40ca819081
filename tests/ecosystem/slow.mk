# The conformance suite on the libraries that are slow to install. The Makefile includes this.

.PHONY: test-conformance-mxnet test-conformance-kokkos conformance-page

SLOW_PIP = $(@D)/bin/python -m pip install --quiet --disable-pip-version-check

# $(call conform,ENVIRONMENT,LIBRARIES). The folder's conftest is for the other environment.
conform = $(call install_into,$(1)) && CONFORMANCE_LIBRARIES='$(2)' \
	$(1)/bin/python -m pytest --noconftest tests/ecosystem/test_conformance.py

# MXNet needs numpy.bool, which NumPy 1.24 removed. TensorFlow 2.17 is the last to accept 1.23.
build/conformance-mxnet/stamp: tests/ecosystem/slow.mk
	$(PYTHON) -m venv $(@D)
	$(SLOW_PIP) mxnet==1.9.1 numpy==1.23.5 torch==2.13.0 'tensorflow-cpu==2.17.*' pytest
	@touch $@

test-conformance-mxnet: $(VENV)/base.stamp build/conformance-mxnet/stamp ## Run the conformance suite on MXNet
	$(call conform,build/conformance-mxnet,numpy torch tensorflow mxnet towpath)

# pykokkos-base comes only as source, with a pybind11 that is older than Python 3.11. With few kinds
# of view and no optimisation it compiles in three minutes.
KOKKOS_OPTIONS := -DENABLE_INTERNAL_PYBIND11=OFF -DENABLE_VIEW_RANKS=2 -DENABLE_LAYOUTS=OFF \
	-DENABLE_MEMORY_TRAITS=OFF -DENABLE_CUDA=OFF -DENABLE_OPENMP=OFF -DENABLE_THREADS=OFF \
	-DCMAKE_CXX_FLAGS_RELEASE=-O0

# Its wheel loses the link by which the extension finds Kokkos, so the last command makes one.
build/conformance-kokkos/stamp: tests/ecosystem/slow.mk
	$(PYTHON) -m venv $(@D)
	$(SLOW_PIP) setuptools wheel scikit-build 'cmake<4' ninja pybind11==2.13.6 numpy pytest
	PATH="$(abspath $(@D))/bin:$$PATH" CMAKE_BUILD_PARALLEL_LEVEL=1 \
		PYKOKKOS_BASE_SETUP_ARGS="$(KOKKOS_OPTIONS) -Dpybind11_DIR=$$($(@D)/bin/pybind11-config --cmakedir)" \
		$(SLOW_PIP) --no-build-isolation pykokkos-base==0.0.7
	cd $(@D)/lib/python*/site-packages/kokkos && \
		ln -sf ../../../libkokkoscore.so.3.4.01 libkokkoscore.so.3.4
	@touch $@

test-conformance-kokkos: $(VENV)/base.stamp build/conformance-kokkos/stamp ## Run the conformance suite on pykokkos-base
	$(call conform,build/conformance-kokkos,numpy pykokkos-base towpath)

conformance-page: $(VENV)/base.stamp build/venv-ecosystem/stamp ## Time the full matrix, and write it into docs/conformance.md
	$(call install_into,build/venv-ecosystem)
	build/venv-ecosystem/bin/python tests/ecosystem/write_conformance_page.py
