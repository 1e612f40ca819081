# NumPy's own tests, and the benchmark of its calls. The Makefile includes this.

.PHONY: test-numpy bench-numpy

test-numpy: $(VENV)/dev.stamp install ## Check that NumPy's own tests pass as they do in stock
	$(BIN)/python tests/numpy_suite/run.py $(ARGS)

bench-numpy: $(VENV)/base.stamp build/venv-ecosystem/stamp ## Time NumPy's calls beside xp, numexpr and PyTorch
	@$(call install_into,build/venv-ecosystem)
	@build/venv-ecosystem/bin/python -m bench.numpy_calls $(ARGS)
