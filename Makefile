# `make demo` and `make test` each set up their own virtual environment.
PYTHON ?= python3
SVM_PYTHON ?= .venv-test/bin/python
COMPILED_FROM := pyproject.toml setup.py $(shell find svmcli -name '*.pyx' -o -name '*.pxd' -o -name '*.h')

.PHONY: demo test lint docs clean toolchain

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
docs: $(if $(filter .venv-test/%,$(SVM_PYTHON)),.venv-test/installed)
	$(SVM_PYTHON) -m svmcli.cli.reference > docs/commands.md
	$(SVM_PYTHON) -m svmcli completion bash > completions/svm.bash
	$(SVM_PYTHON) -m svmcli completion zsh > completions/_svm
	$(SVM_PYTHON) -m svmcli completion fish > completions/svm.fish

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
