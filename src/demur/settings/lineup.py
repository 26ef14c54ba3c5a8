"""The methods of one comparison, and how they belong together."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from demur.catalogue import CATALOGUE, Kind, Method, ensemble

TCMNN = "tcmnn"
SST_ALL = "sst-all"


def lineup(
    bases: Iterable[str], strangeness: Iterable[str], sst_all: bool, mondrian: bool
) -> list[Method]:
    """List the methods in the order of the paper's Table 1, with the Mondrian ones last."""
    singles = [_named(base, Kind.BASE) for base in bases]
    machines = [_named(name, Kind.TRANSDUCTIVE) for name in (TCMNN, *strangeness)]
    mcts, ssts = ([ensemble(kind, base) for base in singles] for kind in (Kind.MCT, Kind.SST))
    if sst_all:
        ssts.append(replace(ensemble(Kind.SST, Method("all")), members=tuple(singles)))
    twins = [
        replace(m, name=f"mondrian-{m.name}", notation=f"Mondrian {m.label}", mondrian_of=m.name)
        for m in (machines[0], *ssts)
        if mondrian
    ]
    return [*singles, *machines, *mcts, *ssts, *twins]


def methods_named(names: Iterable[str], bases: Collection[str] = ()) -> dict[str, Method]:
    """Give the methods in a column of results. `bases` are needed where the column leaves them out.

    >>> [method.label for method in methods_named(["sst-own", "mondrian-tcmnn"], ["own"]).values()]
    ['SST(own:TCMNN)', 'Mondrian TCMNN']
    """
    names = list(dict.fromkeys(names))
    bases = bases or [name for name in names if ensemble(Kind.SST, Method(name)).name in names]
    known = {method.name: method for method in lineup(bases, (), sst_all=True, mondrian=True)}
    return {name: known.get(name) or _named(name, Kind.TRANSDUCTIVE) for name in names}


def base_of(method: Method) -> str | None:
    """Give the one base that a method is, or is built on."""
    if method.kind == Kind.BASE:
        return method.name
    is_single = method.is_ensemble and SST_ALL not in (method.name, method.mondrian_of)
    return method.members[0].name if is_single else None


def baseline_of(method: Method, augrcs: Mapping[str, float]) -> str | None:
    """Tell what a method has to beat, among the methods that have these AUGRCs.

    For an ensemble that is its base, for `sst-all` the best SST over one base, for TCMNN NN, and
    for a strangeness function TCMNN.
    """
    if method.name == SST_ALL:
        singles = (ensemble(Kind.SST, base).name for base in method.members)
        return min(singles, key=augrcs.__getitem__)
    baseline = base_of(method) or ("nn" if method.name == TCMNN else TCMNN)
    return baseline if baseline in augrcs and method.kind != Kind.BASE else None


def _named(name: str, kind: Kind) -> Method:
    """Give the catalogue's entry, or one for a plug-in."""
    entry = CATALOGUE.get(name) or Method(name)
    return entry if entry.kind == kind else Method(name, notation=entry.notation, kind=kind)
