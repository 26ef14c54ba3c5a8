PYTHON ?= python3
RUN := .venv/bin/python -m
LOWEST := .venv-lowest/bin/python -m
# Targets may run side by side, and apt-get fails where another one is at work.
APT_GET := DEBIAN_FRONTEND=noninteractive flock Makefile apt-get
APT_INSTALL := $(APT_GET) update && $(APT_GET) install --yes --no-install-recommends
MLFLOW := .venv-mlflow/bin/python -m
PIN := uv pip compile pyproject.toml --universal --python-version 3.11 --no-header --no-annotate --quiet

.PHONY: results suite findings test lint test-findings test-tex test-browser test-postgres test-slurm test-conda test-deployed test-hub test-mlflow test-lowest test-validity benchmark requirements reference tutorial rule-graph

results: .venv/installed
	$(RUN) snakemake --cores 8

# Both papers' methods and the field's baselines on 45 public tables. SUITE holds Snakemake's options.
SUITE ?= --cores all
suite: .venv/installed
	cd suite && ../$(RUN) snakemake --workflow-profile ../profiles/default $(SUITE)

# The suite's tables are renewed too, if it has been run.
findings: .venv/installed
	$(RUN) snakemake findings --cores 8
	.venv/bin/python docs/write_findings.py

test: lint
	$(RUN) pytest --numprocesses auto --maxprocesses 8 --dist loadfile

lint: .venv/installed-test
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	.venv/bin/lint-imports --no-cache
	$(RUN) snakefmt --check Snakefile workflow
	$(RUN) snakemake --lint

# Hundreds of certificates and audits on synthetic tables, against their stated error rates.
test-validity: .venv/installed-test
	$(RUN) pytest --numprocesses auto --maxprocesses 8 -rP -m validity

# Runs the papers' studies, and fails if docs/findings-tables.md shows other figures.
test-findings: .venv/installed-test
	$(RUN) pytest -m findings

# Installed from git, through snakedeploy, and on an S3 server on loopback with no shared disk.
test-deployed: .venv/installed-test
	$(RUN) pytest -m deployed

# Downloads a sentence encoder of 90 MB.
test-hub: .venv/installed-test
	$(RUN) pytest -m hub

# On the lowest versions that pyproject.toml allows, some of which have wheels only for Python 3.11.
# Slurm's plugin would lift NumPy, so it stays out.
test-lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	$(LOWEST) pip install --quiet uv
	$(LOWEST) uv pip install --quiet --compile-bytecode --resolution lowest-direct --editable ".[postgres,serve,text]"
	$(LOWEST) uv pip install --quiet --compile-bytecode --editable ".[test-tools]"
	$(LOWEST) pytest -m "lowest or hub"
	$(LOWEST) pytest --numprocesses auto --maxprocesses 8 --dist loadfile

# The next five install Debian's packages where they are missing, and need root for that.
test-tex: .venv/installed-test
	kpsewhich booktabs.sty || { $(APT_INSTALL) texlive-latex-recommended; }
	$(RUN) pytest -m tex

test-browser: .venv/installed-test
	command -v chromium || { $(APT_INSTALL) chromium; }
	$(RUN) pytest -m browser

# The ledger's tests on a real server, and a hundred kills under load on it and on SQLite.
test-postgres: .venv/installed-test
	command -v initdb || ls /usr/lib/postgresql/*/bin/initdb || { $(APT_INSTALL) postgresql; }
	$(RUN) pytest --numprocesses 2 -m "postgres or stress"

# In an environment of its own, since MLflow needs an older PyArrow than the pinned one.
test-mlflow:
	command -v java || { $(APT_INSTALL) default-jre-headless; }
	$(PYTHON) -m venv --clear .venv-mlflow
	$(MLFLOW) pip install --quiet uv
	$(MLFLOW) uv pip install --quiet --requirement envs/requirements-mlflow.txt --editable .
	$(MLFLOW) pytest -m mlflow tests/test_mlflow.py

test-slurm: .venv/installed-test
	(command -v slurmctld && command -v slurmd && command -v sbatch && command -v munged) \
		|| { $(APT_INSTALL) slurmctld slurmd slurm-client munge; }
	bash tests/workflow/with-slurm.sh $(RUN) pytest -m slurm

# Outside the checkout, since conda does not start from a path with a space in it.
CONDA_HOME ?= $(HOME)/.cache/demur/conda
test-conda: export PATH := $(PATH):$(CONDA_HOME)/condabin
test-conda: .venv/installed-test
	command -v conda || micromamba create --yes --quiet --prefix "$(CONDA_HOME)" \
		--override-channels --channel conda-forge conda
	$(RUN) pytest -m conda

# Alone on the machine, for about an hour and a half. DATA is the folder that docs/performance.md describes.
benchmark: .venv/installed
	$(RUN) pip install --quiet --constraint envs/requirements.txt --editable ".[benchmarks]"
	for name in tcmnn c45 certify fitting learners trees service renewal ledger labelling cascade; do \
		.venv/bin/python benchmarks/$$name.py --data "$(or $(DATA),$(error set DATA))" || exit; done
	for name in selection estimators commands deciding databases scaling large_compare workflow; do \
		.venv/bin/python benchmarks/$$name.py || exit; done

# Keeps the pins that still fit pyproject.toml. For the newest: make requirements UPGRADE=--upgrade
requirements:
	$(PIN) $(UPGRADE) --output-file envs/requirements.txt
	$(PIN) $(UPGRADE) --extra test --constraint envs/requirements.txt \
		--output-file envs/requirements-test.txt
	$(PIN) $(UPGRADE) --extra test-mlflow --output-file envs/requirements-mlflow.txt

reference: .venv/installed
	for name in api commands configuration reference; do \
		.venv/bin/python -X utf8 docs/write_$$name.py > docs/$$name.md || exit; done
	$(RUN) demur.runner.schema > workflow/schemas/config.schema.json

tutorial: .venv/installed
	.venv/bin/python tests/test_tutorial.py

# The race joins the graph only once the checkpoint before it has run.
rule-graph: .venv/installed
	$(RUN) snakemake --cores 8 --until divide
	$(RUN) snakemake results/index.html --rulegraph | dot -Tsvg -Grankdir=LR -o docs/rule-graph.svg

# connection-pool has no wheel, and setuptools cannot build one under a path with braces in it.
.venv/installed: envs/requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' \
		|| { echo "Demur needs Python 3.11 to 3.13. Name one: make PYTHON=python3.12"; exit 1; }
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	link=$$(mktemp -d)/venv && ln -s "$$PWD/.venv" "$$link" \
		&& "$$link/bin/python" -m pip wheel --quiet --no-deps --wheel-dir .venv/wheels \
			--constraint envs/requirements.txt connection-pool \
		&& rm -r "$${link%/venv}"
	$(RUN) pip install --quiet --find-links .venv/wheels --requirement envs/requirements.txt --editable .
	touch $@

.venv/installed-test: .venv/installed envs/requirements-test.txt
	$(RUN) pip install --quiet --requirement envs/requirements-test.txt
	touch $@
