"""When does SST work? Runs `compare` on every outside table, and gathers the results.

    python benchmarks/when_sst_works.py --data FOLDER --dir RUN --seeds 0 1

Further options go to Snakemake. The finding is in RUN/results/across-studies/report.html.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import yaml
from outside_tables import TABLES, settings_of

from demur.runner.bundle import HOME


def config_of(options):
    forest = {
        "name": "forest",
        "path": "demur.classifiers.trees.forest.ForestClassifier",
        "settings": {"n_trees": options.trees},
    }
    compare = {
        "bases": ["nb", "nn", "c45", forest],
        "sst_all": True,
        "seeds": options.seeds,
        "folds": options.folds,
        "inner_folds": options.inner_folds,
    }
    outside = [name for name, (file, _) in TABLES.items() if not Path(file).is_absolute()]
    tables = {name: settings_of(name, options.data) for name in outside}
    studies = [
        {"name": name, "data": table.data, "target": table.target, "compare": compare}
        for name, table in tables.items()
    ]
    return {"studies": studies}


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--data", required=True, help="the folder that holds tables/")
    parser.add_argument("--dir", required=True, type=Path, help="where to run")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--inner-folds", type=int, default=3)
    parser.add_argument("--trees", type=int, default=40)
    parser.add_argument("--cores", default="1")
    parser.add_argument("--target", default="across_studies")
    options, further = parser.parse_known_args()
    options.dir.mkdir(parents=True, exist_ok=True)
    (options.dir / "tables.yaml").write_text(yaml.safe_dump(config_of(options)), encoding="utf-8")
    command = [sys.executable, "-m", "snakemake", options.target, "--snakefile", HOME / "Snakefile"]
    command += ["--cores", options.cores, "--configfile", "tables.yaml", *further]
    sys.exit(subprocess.run(command, cwd=options.dir, check=False).returncode)


if __name__ == "__main__":
    main()
