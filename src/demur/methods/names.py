"""What the methods of `compare` are called, and how they belong together."""

from collections.abc import Collection, Mapping

from demur.settings.compare import ENSEMBLES, MONDRIAN, SST_ALL, TCMNN

_PAPER_NAMES = {"nb": "NB", "nn": "NN", "c45": "C4.5", TCMNN: "TCMNN"}


def is_mondrian(method: str) -> bool:
    return method.startswith(MONDRIAN)


def parts_of(method: str) -> tuple[str, str]:
    """The kind of ensemble, which is empty for any other method, and the rest of the name.

    A Mondrian method has the parts of its plain twin.
    """
    kind, _, rest = method.removeprefix(MONDRIAN).rpartition("-")
    return kind, rest


def label_of(method: str) -> str:
    """The name in the paper's notation.

    >>> label_of("sst-c45"), label_of("mine"), label_of("mondrian-tcmnn")
    ('SST(C4.5:TCMNN)', 'mine', 'Mondrian TCMNN')
    """
    kind, rest = parts_of(method)
    name = _PAPER_NAMES.get(rest, rest)
    label = f"{kind.upper()}({name}:TCMNN)" if kind else name
    return f"Mondrian {label}" if is_mondrian(method) else label


def is_base(method: str, methods: Collection[str]) -> bool:
    return all(f"{kind}-{method}" in methods for kind in ENSEMBLES)


def baseline_of(method: str, methods: Mapping[str, float]) -> str | None:
    """What a method has to beat, among `methods` with their AUGRCs.

    For an ensemble that is its base, for `sst-all` the best SST over one base, for TCMNN NN, and
    for a strangeness function TCMNN.
    """
    if method == SST_ALL:
        single = (f"sst-{base}" for base in methods if is_base(base, methods))
        return min(single, key=methods.__getitem__)
    kind, rest = parts_of(method)
    baseline = rest if kind else "nn" if method == TCMNN else TCMNN
    return baseline if baseline in methods and not is_base(method, methods) else None
