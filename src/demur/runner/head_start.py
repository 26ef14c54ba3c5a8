"""This runs `python -m snakemake` on this machine, while the jobs' libraries load beside it."""

import runpy

from demur._core.garbage import collect_rarely
from demur.runner.forks import CAN_FORK, SERVER

if __name__ == "__main__":
    if CAN_FORK:
        SERVER.started("pyarrow.parquet", "demur.methods.prepare", "sklearn.base", "numba")
    collect_rarely()
    runpy.run_module("snakemake", run_name="__main__", alter_sys=True)
