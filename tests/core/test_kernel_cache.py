"""Each test has a small copy of the package, with a kernel that calls one in another file."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import demur

INNER = """
from demur._core.kernels import kernel
from demur.factor import FACTOR

@kernel
def inner(x):
    return FACTOR * x + {}
"""
OUTER = """
from demur._core.kernels import kernel
from demur.inner import inner

@kernel(fastmath={"contract", "reassoc"})
def outer(x):
    return inner(x)
"""
CALL = "from demur.outer import outer; print(outer({}), len(outer.stats.cache_misses))"


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "demur"
    folder.mkdir()
    for file in Path(demur.__file__).parent.glob("*.py"):
        shutil.copy(file, folder)
    shutil.copytree(Path(demur.__file__).parent / "_core", folder / "_core")
    (folder / "factor.py").write_text("FACTOR = 2")
    (folder / "inner.py").write_text(INNER.format(0))
    (folder / "outer.py").write_text(OUTER)
    return folder


def start(package, code, **variables):
    environment = os.environ | {"NUMBA_CACHE_DIR": ""} | variables
    command = [sys.executable, "-B", "-c", code]
    return subprocess.Popen(
        command, cwd=package.parent, env=environment, stdout=subprocess.PIPE, text=True
    )


def answer(process):
    """The kernel's value, and how many times the process had to compile it."""
    return process.communicate()[0].strip()


def test_jobs_that_start_together_compile_each_kernel_once(package):
    jobs = [start(package, CALL.format(argument)) for argument in (3, 3, 3.5)]
    assert sorted(map(answer, jobs)) == ["6 0", "6 1", "7.0 1"]


def test_a_change_in_another_file_is_noticed(package):
    assert answer(start(package, CALL.format(3))) == "6 1"
    (package / "inner.py").write_text(INNER.format(1))
    assert answer(start(package, CALL.format(3))) == "7 1"
    (package / "factor.py").write_text("FACTOR = 3")
    assert answer(start(package, CALL.format(3))) == "10 1"
    assert len(list(package.glob("__pycache__/outer.*"))) == 1


def test_with_nowhere_to_write_a_kernel_still_runs(package):
    (package / "__pycache__").write_text("a file, which stops even root")
    nowhere = {"HOME": os.devnull, "XDG_CACHE_HOME": os.devnull}
    assert answer(start(package, CALL.format(3), **nowhere)) == "6 1"


def test_a_kernel_does_not_take_fast_math_from_its_first_caller(package):
    code = "from demur.outer import inner, outer; outer(1.5); print(inner.inspect_llvm())"
    compiled = answer(start(package, code))
    assert "fmul" in compiled
    assert "reassoc" not in compiled


def flipped(saved):
    """In the machine code, where a pickle notices nothing."""
    place = saved.index(b"\x7fELF") + 80 if b"\x7fELF" in saved else len(saved) // 2
    return saved[:place] + bytes([saved[place] ^ 1]) + saved[place + 1 :]


@pytest.mark.parametrize("damage", [lambda saved: saved[:-100], lambda _: b"", flipped])
def test_a_damaged_kernel_is_compiled_again_and_kept(package, damage):
    assert answer(start(package, CALL.format(3))) == "6 1"
    for entry in package.rglob("*.nbc"):
        entry.write_bytes(damage(entry.read_bytes()))
    assert answer(start(package, CALL.format(3))) == "6 1"
    assert answer(start(package, CALL.format(3))) == "6 0"


def test_nodes_that_share_the_cache_keep_their_own_vector_width(package):
    (package / "factor.py").write_text("from demur._core.simd import WIDTH as FACTOR")

    def on_node(features):
        node = f"import numba.core.codegen as c; c.get_host_cpu_features = lambda: {features!r}; "
        return answer(start(package, node + CALL.format(1), NUMBA_CPU_NAME="generic"))

    nodes = ["+avx512f", "+avx2", "+avx512f", "+avx2"]
    assert list(map(on_node, nodes)) == ["32 1", "16 1", "32 0", "16 0"]


@pytest.mark.parametrize(
    "setting", [{"NUMBA_BOUNDSCHECK": "1"}, {"NUMBA_OPT": "2"}, {"NUMBA_LOOP_VECTORIZE": "0"}]
)
def test_a_kernel_from_other_compiler_settings_is_not_taken(package, setting):
    assert answer(start(package, CALL.format(3), **setting)) == "6 1"
    assert answer(start(package, CALL.format(3))) == "6 1"
    assert answer(start(package, CALL.format(3), **setting)) == "6 0"
