"""What the methods of `compare` are called, and how they belong together."""

from collections.abc import Collection

from demur.settings.compare import ENSEMBLES, TCMNN

_PAPER_NAMES = {"nb": "NB", "nn": "NN", "c45": "C4.5", TCMNN: "TCMNN"}


def parts_of(method: str) -> tuple[str, str]:
    """The kind of ensemble, which is empty for any other method, and the rest of the name."""
    kind, _, rest = method.rpartition("-")
    return kind, rest


def label_of(method: str) -> str:
    """The name in the paper's notation.

    >>> label_of("sst-c45"), label_of("mine")
    ('SST(C4.5:TCMNN)', 'mine')
    """
    kind, rest = parts_of(method)
    name = _PAPER_NAMES.get(rest, rest)
    return f"{kind.upper()}({name}:TCMNN)" if kind else name


def is_base(method: str, methods: Collection[str]) -> bool:
    return all(f"{kind}-{method}" in methods for kind in ENSEMBLES)


def baseline_of(method: str, methods: Collection[str]) -> str | None:
    """What a method has to beat: an ensemble its base, TCMNN NN, a strangeness function TCMNN."""
    kind, rest = parts_of(method)
    baseline = rest if kind else "nn" if method == TCMNN else TCMNN
    return baseline if baseline in methods and not is_base(method, methods) else None
