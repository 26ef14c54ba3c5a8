"""The bundled tables, and those in `tables/` under `--data`, with their targets."""

from pathlib import Path

from demur.settings.table import TableSettings
from demur.tables.dataset import load_dataset

BUNDLED = Path(__file__).parent.parent / "data"
TABLES = {
    "birdstrikes": (BUNDLED / "birdstrikes.csv", "damage"),
    "splice": (BUNDLED / "splice.csv", "junction"),
    "iris": (BUNDLED / "iris.csv", "species"),
    "liver": (BUNDLED / "liver.csv", "selector"),
    "repairs": ("open_repair_faults.csv", "repair_status"),
    "adult": ("adult.data.gz", "15"),
    "bank": ("bank.csv", "y"),
    "car": ("car.data", "7"),
    "credit-g": ("credit-g.arff", "class"),
    "letter": ("letter-recognition.data.gz", "1"),
    "mushroom": ("mushroom.arff.gz", "class"),
    "nursery": ("nursery.arff.gz", "class"),
    "segment": ("segment.arff", "class"),
    "sick": ("sick.arff", "Class"),
    "soybean": ("soybean.arff", "class"),
    "spambase": ("spambase.arff.gz", "class"),
    "vehicle": ("vehicle.arff", "Class"),
    "vote": ("vote.arff", "Class"),
    "white wine": ("winequality-white.csv", "quality"),
}


def settings_of(name, folder):
    file, target = TABLES[name]
    return TableSettings(data=str(Path(folder, "tables", file).resolve()), target=target)


def load_table(name, folder):
    """The typed features, and the class codes."""
    settings = settings_of(name, folder)
    cases = load_dataset(settings)
    parsed = cases.schema(settings).parse(cases.cells, settings, cases.conventions)
    return parsed.features, cases.labels.y
