"""A lineup lists the methods of one comparison, and how they belong together."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from demur.catalogue import CATALOGUE, Kind, Method, ensemble, names_for, scored

TCMNN = "tcmnn"
SST_ALL = "sst-all"
ENSEMBLE_KINDS = {"mct": Kind.MCT, "sst": Kind.SST}


def lineup(
    bases: Iterable[str],
    *,
    strangeness: Iterable[str] = (),
    ensembles: Collection[str] = tuple(ENSEMBLE_KINDS),
    scores: Collection[str] = (),
    imported: Iterable[str] = (),
    sst_all: bool = False,
    mondrian: bool = False,
) -> list[Method]:
    """List the methods of the paper's Table 1 in its order, then the scores and the Mondrian ones.

    An ensemble or a score goes on every base, or on one if it is named as `sst-nb` is.
    """
    singles = [_named(base, Kind.BASE) for base in bases]
    machines = [_named(name, Kind.TRANSDUCTIVE) for name in (TCMNN, *strangeness)]
    wrapped = [
        ensemble(ENSEMBLE_KINDS[kind], base) for kind, base in _on(sorted(ensembles), singles)
    ]
    if sst_all:
        wrapped.append(replace(ensemble(Kind.SST, Method("all")), members=tuple(singles)))
    twins = [
        replace(m, name=f"mondrian-{m.name}", notation=f"Mondrian {m.label}", mondrian_of=m.name)
        for m in (machines[0], *wrapped)
        if mondrian and m.kind != Kind.MCT
    ]
    ranked = [scored(score, base) for score, base in _on(scores, singles)]
    outside = [Method(name, kind=Kind.IMPORTED) for name in imported]
    return [*singles, *machines, *wrapped, *ranked, *outside, *twins]


def methods_named(names: Iterable[str], bases: Collection[str] = ()) -> dict[str, Method]:
    """Give the methods in a column of results.

    `bases` are needed for a plug-in that no other method is built on. An imported method comes as
    a transductive one, since neither has a base.

    >>> [method.label for method in methods_named(["sst-own", "mondrian-tcmnn", "lac-nb"]).values()]
    ['SST(own:TCMNN)', 'Mondrian TCMNN', 'LAC(NB)']
    """
    names = list(dict.fromkeys(names))
    built = [name for name in names if "-" in name and not name.startswith("mondrian-")]
    built = [name for name in built if name != SST_ALL]
    bases = bases or [name for name in names if name in names_for("compare")]
    methods = lineup(
        dict.fromkeys([*bases, *(name.partition("-")[2] for name in built)]),
        scores=[name for name in built if name.partition("-")[0] not in ENSEMBLE_KINDS],
        sst_all=True,
        mondrian=True,
    )
    known = {method.name: method for method in methods}
    return {name: known.get(name) or _named(name, Kind.TRANSDUCTIVE) for name in names}


def base_of(method: Method) -> str | None:
    """Give the one base that a method is, or is built on."""
    if method.kind == Kind.BASE:
        return method.name
    is_single = method.members and SST_ALL not in (method.name, method.mondrian_of)
    return method.members[0].name if is_single else None


def baseline_of(method: Method, augrcs: Mapping[str, float]) -> str | None:
    """Tell what a method has to beat, among the methods that have these AUGRCs.

    For an ensemble or a score that is its base, for `sst-all` the best SST over one base, for
    TCMNN NN, and for any other method TCMNN.
    """
    if method.name == SST_ALL:
        singles = (ensemble(Kind.SST, base).name for base in method.members)
        return min(filter(augrcs.__contains__, singles), key=augrcs.__getitem__, default=None)
    baseline = base_of(method) or ("nn" if method.name == TCMNN else TCMNN)
    return baseline if baseline in augrcs and method.kind != Kind.BASE else None


def _on(entries: Collection[str], bases: Sequence[Method]) -> Iterator[tuple[str, Method]]:
    for kind in dict.fromkeys(entry.partition("-")[0] for entry in entries):
        for base in bases:
            if kind in entries or f"{kind}-{base.name}" in entries:
                yield kind, base


def _named(name: str, kind: Kind) -> Method:
    """Give the catalogue's entry, or one for a plug-in."""
    entry = CATALOGUE.get(name) or Method(name)
    return entry if entry.kind == kind else Method(name, notation=entry.notation, kind=kind)
