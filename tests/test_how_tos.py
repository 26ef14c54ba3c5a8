"""Every code block of the manual is run, here or by the test that this module names for it."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace

import amounts
import numpy as np
import pandas as pd
import pytest
from callouts import make_callouts
from databases import store
from manual import ROOT, WRITTEN, Reader, blocks_of, is_measurement
from populations import chained_answers
from tickets import tickets

import demur

WITH_TESTS_OF_THEIR_OWN = {
    "README.md": "workflow/test_readme.py",
    "tutorial.md": "test_tutorial.py",
    "tutorial-python.md": "test_tutorial.py",
    "cascade.md": "test_how_tos.py",
    "free-form.md": "commands/test_free_form_service.py",
    "plugins.md": "workflow/test_compare_recipes.py",
    "mlflow.md": "test_mlflow.py",
}
TESTS_THAT_HAVE = {
    "install": "workflow/test_readme.py",
    "slurm": "workflow/test_slurm.py",
    "conda": "workflow/test_conda.py",
    "snakedeploy": "workflow/test_deployed.py",
    "s3": "workflow/test_deployed.py",
    "postgres": "test_how_tos.py",
    "hub": "test_how_tos.py",
}
HOW_TOS = [page for page in WRITTEN if page.name not in WITH_TESTS_OF_THEIR_OWN and blocks_of(page)]
DOCS = ROOT / "docs"


def callouts(rows, seed, letter):
    X, y = make_callouts(rows, seed)
    channel = np.random.default_rng(seed).choice(["app", "phone"], rows)
    cases = [f"{letter}{number}" for number in range(rows)]
    return X[["fault", "mileage"]].assign(channel=channel, case=cases, status=y)


def write_texts(folder):
    notes, topics = tickets(300, noise=0.02)
    notes.to_csv(folder / "tickets.csv", index=False)
    notes.assign(topic=np.array(["screen", "battery"])[topics]).to_csv(
        folder / "routed.csv", index=False
    )


def write_answers(folder):
    random = np.random.default_rng(0)
    intents = np.array(["card_arrival", "top_up", "exchange_rate"])
    truth = random.integers(3, size=600)
    sureness = random.uniform(0.7, 1, 600)
    answers = np.where(random.random(600) < sureness, truth, (truth + 1) % 3)
    table = pd.DataFrame({"answer": intents[answers], "logprob": np.log(sureness).round(3)})
    table["intent"] = pd.Series(intents[truth[:400]])
    table.to_csv(folder / "answers.csv", index=False)


def write_orders(folder):
    X, y = amounts.cases(amounts.without_answers(amounts.unrelated_amounts), 400)
    X[:300].assign(outcome=y).to_csv(folder / "orders.csv", index=False)
    X[300:].to_csv(folder / "new-orders.csv", index=False)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """It holds synthetic tables, and the manual's first model after a month in service."""
    folder = tmp_path_factory.mktemp("reader")
    (folder / "data").symlink_to(ROOT / "data")
    write_texts(folder)
    write_answers(folder)
    write_orders(folder)
    callouts(300, seed=0, letter="P").to_csv(folder / "callouts.csv", index=False)
    reader = Reader(folder)
    reader.follow(blocks_of(DOCS / "certify.md")[0])
    reader.follow(blocks_of(DOCS / "workflow.md")[0])

    later = callouts(2000, seed=1, letter="B")
    later.drop(columns="status").to_csv(folder / "new.csv", index=False)
    later[["case", "status"]].to_excel(folder / "outcomes.xlsx", index=False)
    new = later.drop(columns="status")
    new.to_parquet(folder / "export", partition_cols=["channel"], index=False)
    store(f"sqlite:///{folder}/cases.db", "new", new)
    store(f"sqlite:///{folder}/cases.db", "past", pd.read_csv(folder / "callouts.csv"))
    (folder / "decided").mkdir()
    month = """\
demur predict results/callouts/model.demur new.csv --spot-check 0.5 --output decided/january.csv
demur predict results/callouts/model.demur new.csv --spot-check 0.5 --ledger callouts.db -o all.csv
demur outcomes callouts.db outcomes.xlsx
"""
    reader.follow(replace(blocks_of(DOCS / "certify.md")[0], code=month))
    decided = pd.read_csv(folder / "decided/january.csv").assign(status=later["status"])
    decided.to_csv(folder / "decided/january.csv", index=False)
    return folder


@pytest.fixture
def reader(prepared, tmp_path):
    return Reader(shutil.copytree(prepared, tmp_path / "copy", symlinks=True))


@pytest.mark.parametrize("page", HOW_TOS, ids=lambda page: page.name)
def test_a_page_can_be_followed(page, reader):
    for block in blocks_of(page):
        assert block.output is None, "only the tutorials' output is checked"
        if not block.needs and not any(map(is_measurement, block.commands)):
            reader.follow(block)


def test_the_page_on_cascades(tmp_path):
    random = np.random.default_rng(0)
    X, chances = chained_answers(900, random)
    table = X.set_axis(["small", "small_logprob", "large", "large_logprob"], axis=1)
    for column in ("small_logprob", "large_logprob"):
        table[column] = np.log(table[column])
    table["truth"] = np.where(random.random(900) < chances["yes"], "yes", "no")
    table[:600].to_csv(tmp_path / "checked.csv", index=False)
    new = table[600:].reset_index(drop=True)
    new[["small", "small_logprob"]].to_csv(tmp_path / "new.csv", index=False)

    reader = Reader(tmp_path)
    reader.names["ask_large_model"] = lambda rows: new.loc[rows.index, ["large", "large_logprob"]]
    for block in blocks_of(DOCS / "cascade.md"):
        reader.follow(block)
    assert 0 < len(reader.names["waiting"]) < len(new)
    assert set(reader.names["final"]["stage"]) == {2}
    assert reader.names["final"]["accepted"].any()


def block_that_needs(needs, page):
    (block,) = (block for block in blocks_of(DOCS / page) if block.needs == needs)
    return block


@pytest.mark.postgres
def test_the_command_for_postgresql(reader, postgres):
    block = block_that_needs("postgres", "ledger.md")
    url = postgres()
    reader.follow(replace(block, code=re.sub(r"postgresql://\S+", url, block.code)))
    with demur.Ledger(url) as ledger:
        assert len(ledger.decide(pd.read_csv(reader.folder / "new.csv"))) == 2000


@pytest.mark.postgres
def test_the_command_that_reads_postgresql(reader, postgres):
    block = block_that_needs("postgres", "databases.md")
    url = postgres()
    store(url, "new", pd.read_csv(reader.folder / "new.csv"))
    reader.follow(replace(block, code=re.sub(r"postgresql://\S+", url, block.code)))
    assert len(pd.read_csv(reader.folder / "decided.csv")) == 2000


@pytest.mark.hub
def test_the_command_with_an_encoder(tmp_path):
    write_texts(tmp_path)
    Reader(tmp_path).follow(block_that_needs("hub", "text.md"))
    certificate = json.loads((tmp_path / "results/routed/certificate.json").read_bytes())
    assert certificate["certified"]
    assert certificate["encoder"]


# A peer that is not installed is stood in for, since a script stops once it has its arguments.
PARSE_ARGUMENTS = """
import argparse, runpy, shlex, sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from unittest.mock import MagicMock

class Peers:
    def find_spec(self, name, path, target=None):
        if name.split(".")[0] in ("BARGAIN", "buscarpy", "psutil"):
            return ModuleSpec(name, self, is_package=True)
    def create_module(self, spec):
        return MagicMock()
    def exec_module(self, module):
        pass

class Parsed(Exception):
    pass

def parse_and_stop(parser, parse=argparse.ArgumentParser.parse_args):
    parse(parser)
    raise Parsed

sys.meta_path.append(Peers())
argparse.ArgumentParser.parse_args = parse_and_stop
for command in sys.argv[1:]:
    sys.argv = shlex.split(command, comments=True)[1:]
    sys.path.insert(0, str(Path(sys.argv[0]).parent))
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except Parsed:
        print(command)
"""


def test_the_measurements_take_the_arguments_shown():
    """They take minutes and outside tables, so each is run only as far as that."""
    blocks = [block for page in WRITTEN for block in blocks_of(page)]
    commands = [command for block in blocks for command in block.commands]
    measurements = list(filter(is_measurement, commands))
    assert len(measurements) > 5
    script = [sys.executable, "-c", PARSE_ARGUMENTS, *measurements]
    assert subprocess.check_output(script, cwd=ROOT, text=True).splitlines() == measurements


@pytest.mark.parametrize("page", WRITTEN, ids=lambda page: page.name)
def test_no_block_is_left_unrun(page):
    blocks = blocks_of(page)
    fences = sum(2 if block.output is None else 4 for block in blocks)
    assert page.read_text("utf-8").count("```") == fences
    for block in blocks:
        assert len(set(map(is_measurement, block.commands))) <= 1
        if block.needs:
            assert f'("{block.needs}"' in source_of(TESTS_THAT_HAVE[block.needs])
    if test := WITH_TESTS_OF_THEIR_OWN.get(page.name):
        assert page.name in source_of(test)
        return
    words = {word for block in blocks for line in block.commands for word in shlex.split(line)}
    for file in filter(None, (block.file for block in blocks)):
        assert ("snakemake" if file == "Snakefile" else file) in words


def source_of(test):
    return (ROOT / "tests" / test).read_text("utf-8")
