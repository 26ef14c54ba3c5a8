PYTHON ?= python3
RUN := .venv/bin/python -m

.PHONY: results test lint test-browser

results: .venv/installed
	$(RUN) snakemake --cores 8

test: lint
	$(RUN) pytest --numprocesses auto --dist loadfile

lint: .venv/installed-test
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	.venv/bin/snakefmt --check Snakefile workflow
	$(RUN) snakemake --lint

test-browser: .venv/installed-test
	command -v chromium || { apt-get update && apt-get install --yes chromium; }
	$(RUN) pytest -m browser

.venv/installed: envs/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(RUN) pip install --requirement envs/requirements.txt --editable .
	touch $@

.venv/installed-test: .venv/installed envs/requirements-test.txt
	$(RUN) pip install --requirement envs/requirements-test.txt
	touch $@
