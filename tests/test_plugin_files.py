"""A plug-in's file is a module like any other, and takes no other module's place."""

import subprocess
import sys

LOAD = "from demur.settings.plugin import Plugin; own = Plugin(name='own', path={!r}).resolve()\n"


def printed(folder, file, code):
    (folder / file).write_text("def doubled(x):\n    return 2 * x\n")
    command = [sys.executable, "-P", "-c", LOAD.format(f"{folder / file}:doubled") + code]
    return subprocess.check_output(command, text=True).strip()


def test_its_functions_can_be_sent_to_worker_processes(tmp_path):
    code = "from joblib import Parallel, delayed; print(Parallel(2)(map(delayed(own), [1, 4])))"
    assert printed(tmp_path, "mine.py", code) == "[2, 8]"


def test_it_may_have_the_name_of_a_library(tmp_path):
    code = "import colorsys; print(own(2), hasattr(colorsys, 'rgb_to_hls'))"
    assert printed(tmp_path, "colorsys.py", code) == "4 True"
