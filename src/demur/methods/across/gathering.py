"""This stage gathers `compare` over studies and seeds, to ask when SST works."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from demur.catalogue import Kind, Method
from demur.methods.across.duels import duels, gain
from demur.methods.across.gathered import COMPARE_MEASURES, Gathered
from demur.methods.across.ranking import RankTest
from demur.settings.lineup import SST_ALL, base_of, methods_named

_MEASURES = "accuracy|augrc|aurc|excess_aurc|auroc|risk_at_[0-9]+|R|beats_majority"
_GAINS = ["study", "synthetic", "base", "accuracy", "calibration_error", "gain", "accuracy_gain"]


def long_table(
    repeats: Iterable[tuple[Mapping[str, Any], pd.DataFrame, pd.DataFrame]],
) -> pd.DataFrame:
    """Give a row for each study, seed and method, from what names a repeat, its summary and its
    calibration."""
    parts = [
        pd.DataFrame([names])
        .merge(summary.filter(regex=f"^(method|{_MEASURES})$"), how="cross")
        .merge(calibration, how="left", on="method")
        for names, summary, calibration in repeats
    ]
    return pd.concat(parts, ignore_index=True)


def by_study(results: pd.DataFrame, measure: str, statistic: str = "mean") -> pd.DataFrame:
    """Give studies × methods, in their own order, with NaN where a study lacks a method.

    Seeds share their rows, so they are averaged, and a study counts once.
    """
    values = results.groupby(["study", "method"])[measure].agg(statistic).unstack()
    return values.reindex(index=results["study"].unique(), columns=results["method"].unique())


def methods_in(results: pd.DataFrame) -> dict[str, Method]:
    """The bases are known by their having a calibration error."""
    bases = results["method"][results["calibration_error"].notna()]
    return methods_named(results["method"], list(bases.unique()))


def gains(results: pd.DataFrame) -> pd.DataFrame:
    """For each study and base with an SST, give the base's accuracy and calibration error, and
    the SST's gain."""
    augrc, accuracy, calibration = (
        by_study(results, measure) for measure in ("augrc", "accuracy", "calibration_error")
    )
    synthetic = results.groupby("study", sort=False)["synthetic"].first()
    rows = [
        {
            "study": study,
            "synthetic": synthetic[study],
            "base": base,
            "accuracy": accuracy[base][study],
            "calibration_error": calibration[base][study],
            "gain": own_gain,
            "accuracy_gain": accuracy[sst][study] - accuracy[base][study],
        }
        for base, sst in _ssts(results).items()
        for study, own_gain in gain(augrc[sst], augrc[base]).dropna().to_dict().items()
    ]
    return pd.DataFrame(rows, columns=_GAINS)


def gather_methods(results: pd.DataFrame, asked: Iterable[Sequence[str]] = ()) -> Gathered:
    """Rank the methods that every study has, and test the usual pairs and those `asked`."""
    pairs = [*_usual_pairs(results), *((method, rival) for method, rival in asked)]
    losses = {measure: by_study(results, measure) for measure in COMPARE_MEASURES}
    return Gathered(
        results,
        {measure: RankTest.of(own) for measure, own in losses.items()},
        {measure: duels(own, pairs) for measure, own in losses.items()},
    )


def _usual_pairs(results: pd.DataFrame) -> list[tuple[str, str]]:
    """Set each ensemble and score against its base, and `sst-all` against each base and SST."""
    methods = methods_in(results)
    pairs = [(name, base) for name in methods if (base := base_of(methods[name])) and base != name]
    if SST_ALL in methods:
        pairs += [(SST_ALL, rival) for rivals in _ssts(results).items() for rival in rivals]
    return pairs


def mean_seconds(times: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Give each method's CPU time on one table with one seed, as the mean of those measured."""
    return pd.concat(times).groupby("method", sort=False).mean().reset_index()


def _ssts(results: pd.DataFrame) -> dict[str, str]:
    """Give each base's SST."""
    methods = methods_in(results).values()
    return {base: m.name for m in methods if m.kind == Kind.SST and (base := base_of(m))}
