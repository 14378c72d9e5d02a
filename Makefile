# `make demo` and `make test` each set up their own virtual environment.
PYTHON ?= python3
SVM_PYTHON ?= .venv-test/bin/python
TOOLS := $(if $(filter .venv-test/%,$(SVM_PYTHON)),.venv-test/installed)
COMPILED_FROM := pyproject.toml setup.py $(shell find svmcli -name '*.pyx' -o -name '*.pxd' -o -name '*.h')

.PHONY: demo test lint docs sanitize clean toolchain

demo: .venv-demo/installed
	@PATH="$(CURDIR)/.venv-demo/bin:$$PATH" bash docs/demo.sh

test: .venv-test/installed
	.venv-test/bin/python -m pytest -n auto

lint: .venv-test/installed
	.venv-test/bin/ruff check .
	.venv-test/bin/ruff format --check .
	.venv-test/bin/mypy
	.venv-test/bin/lint-imports

# Regenerates the command reference and the completion scripts from the commands themselves.
docs: $(TOOLS)
	$(SVM_PYTHON) -m svmcli.cli.reference > docs/commands.md
	$(SVM_PYTHON) -m svmcli completion bash > completions/svm.bash
	$(SVM_PYTHON) -m svmcli completion zsh > completions/_svm
	$(SVM_PYTHON) -m svmcli completion fish > completions/svm.fish

# Tests the compiled loops under AddressSanitizer, in a build of their own. Needs Linux and GCC.
SANITIZED := build/sanitized
sanitize: $(TOOLS)
	rm -rf $(SANITIZED) && mkdir -p $(SANITIZED)/source
	cp -R svmcli pyproject.toml setup.py README.md LICENSE $(SANITIZED)/source
	CC=gcc CFLAGS='-fsanitize=address -fno-omit-frame-pointer' $(SVM_PYTHON) -m pip install --quiet \
	  --disable-pip-version-check --no-deps --target $(SANITIZED) $(SANITIZED)/source
	cp -R tests data docs pyproject.toml $(SANITIZED)
	cd $(SANITIZED) && ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc \
	  LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
	  $(abspath $(SVM_PYTHON)) -m pytest --capture=sys --ignore tests/cli --ignore tests/test_docs.py

.venv-test/installed: EXTRAS = [test]
.venv-%/installed: $(COMPILED_FROM) | toolchain
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --editable '.$(EXTRAS)'
	@touch $@

toolchain:
	@$(PYTHON) -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
	  echo "svm needs Python 3.11 or newer with venv (Debian or Ubuntu: apt install python3-venv)."; \
	  echo "Name another interpreter with: make PYTHON=python3.12"; exit 1; } >&2
	@command -v $(firstword $(CC)) >/dev/null || { \
	  echo "svm needs a C compiler, and '$(firstword $(CC))' was not found. Install one (Debian or Ubuntu:"; \
	  echo "apt install build-essential python3-dev; macOS: xcode-select --install), or name yours in CC."; \
	  exit 1; } >&2

clean:
	rm -rf .venv-demo .venv-test build dist *.egg-info
	find svmcli -name '*.so' -delete
