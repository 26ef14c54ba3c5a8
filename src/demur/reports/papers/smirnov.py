"""Each claim of Smirnov et al. says that some methods beat some rivals."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from demur._core.arrays import Floats, Ints
from demur._core.files import read_frame
from demur.methods.across.duels import SIGNIFICANCE, holm
from demur.methods.compare.evaluation import groups_of
from demur.methods.compare.pairs import Ranked, pairs_table
from demur.methods.prepare import load_prepared_dataset
from demur.reports.papers.judgement import Judgement, Verdict
from demur.reports.smirnov.table import PUBLISHED
from demur.settings.compare import PAPER_BASES
from demur.settings.lineup import TCMNN

Pairs = Sequence[tuple[str, str]]

_NAMES = {"augrc": "AUGRC", "aurc": "AURC", "accuracy": "Accuracy", "R": "R", "minority": "R"}
_PUBLISHED_CLASSES = {"Fixed": 3366, "Required tow": 1077, "Other": 1477}


@dataclass(frozen=True)
class _Claim:
    words: str
    source: str
    pairs: Pairs
    measures: Sequence[str]
    is_about_most: bool = False


_AGAINST_BASES = [(own, b) for b in PAPER_BASES for own in (TCMNN, f"mct-{b}", f"sst-{b}")]
_CLAIMS = (
    _Claim(
        "TCMNN, MCT and SST mostly beat the bases' own probabilities",
        "Figures 2 to 4",
        _AGAINST_BASES,
        ("augrc", "aurc", "R"),
        is_about_most=True,
    ),
    _Claim(
        "TCMNN, MCT and SST serve the minority classes, where probabilities fail",
        "Table 1",
        _AGAINST_BASES,
        ("minority",),
        is_about_most=True,
    ),
    _Claim(
        "SST beats MCT and TCMNN",
        "Section 5.2",
        [(f"sst-{base}", rival) for base in PAPER_BASES for rival in (f"mct-{base}", TCMNN)],
        ("augrc", "aurc", "R"),
    ),
    _Claim(
        "SST(C4.5:TCMNN) is the best classifier",
        "Section 5.2",
        [("sst-c45", rival) for rival in PUBLISHED["method"] if rival != "sst-c45"],
        ("augrc", "aurc", "R"),
    ),
    _Claim(
        "SST corrects its base's answers",
        "Sections 4 and 6",
        [(f"sst-{base}", base) for base in PAPER_BASES],
        ("accuracy",),
    ),
)


@dataclass(frozen=True)
class Compared:
    """This holds a study's summary, its methods' answers, and each class's tested rows."""

    title: str
    summary: pd.DataFrame
    answers: Mapping[str, Ranked]
    groups: Ints | None
    classes: Mapping[str, int]

    @classmethod
    def read(cls, title: str, files: Sequence[str]) -> Self:
        """The files are the prepared cases and table, the summary, and each method's scores."""
        cases, table, summary, *score_files = files
        answers = {}
        for file in score_files:
            scores = read_frame(file)
            correct = scores["prediction"] == scores["truth"]
            answers[Path(file).stem] = scores["reliability"].to_numpy(), correct.to_numpy()
        groups = groups_of(scores, load_prepared_dataset(cases, table))
        return cls(
            title, read_frame(summary), answers, groups, dict(scores["truth"].value_counts())
        )


def judge(studies: Sequence[Compared]) -> Iterator[Judgement]:
    """A study is judged on those of a claim's pairs that it has."""
    for claim in _CLAIMS:
        published = _published(claim)
        for study in studies:
            pairs = [pair for pair in claim.pairs if set(pair) <= set(study.answers)]
            for measure in claim.measures if pairs else ():
                values = _values(study.summary, study.classes, pairs, measure)
                leads = _leads(study, pairs, measure, values)
                verdict = _verdict(claim, measure, leads)
                ours = _figures(values, leads, 2 if _NAMES[measure] != "R" else 1)
                about = claim.words, claim.source, study.title, published
                yield Judgement(*about, _NAMES[measure], ours, verdict)


def _verdict(claim: _Claim, measure: str, leads: Floats) -> Verdict:
    """R has no test that could leave a pair unclear, so there a tie is no win."""
    needed = len(leads) // 2 + 1 if claim.is_about_most else len(leads)
    better, worse = _counts(leads)
    against = len(leads) - better if _NAMES[measure] == "R" else worse
    return Verdict.of(len(leads), needed, better, against)


def _published(claim: _Claim) -> str:
    """The paper's only figures are the rejection rates of its Table 1."""
    measure = claim.measures[-1]
    if _NAMES[measure] != "R":
        return "No figure"
    values = _values(PUBLISHED, _PUBLISHED_CLASSES, claim.pairs, measure)
    return f"R {_figures(values, _less(values), 1)}"


def _values(
    summary: pd.DataFrame, classes: Mapping[str, int], pairs: Pairs, measure: str
) -> Floats:
    """Give a row for each pair, and for `minority` for each pair and class but the largest: the
    method's value, and the rival's. Where only rejecting all would do, R counts as 1."""
    columns = [measure]
    if measure == "minority":
        largest = max(classes, key=classes.__getitem__)
        columns = [f"R_{name}" for name in classes if name != largest]
    table = summary.set_index("method")[columns].fillna(1)
    return np.array([table[column][list(pair)] for column in columns for pair in pairs], float)


def _leads(study: Compared, pairs: Pairs, measure: str, values: Floats) -> Floats:
    """Give 1 where the method is clearly the better, -1 where the rival is, and else 0."""
    if _NAMES[measure] == "R":
        return _less(values)
    tests = pairs_table(pairs, study.answers, study.groups)
    is_clear = holm(tests["p_value"][tests["measure"] == measure].to_numpy()) <= SIGNIFICANCE
    return np.where(is_clear, -_less(values) if measure == "accuracy" else _less(values), 0)


def _less(values: Floats) -> Floats:
    return np.sign((values[:, 1] - values[:, 0]).round(12))


def _counts(leads: Floats) -> tuple[int, int]:
    return int(np.sum(leads > 0)), int(np.sum(leads < 0))


def _figures(values: Floats, leads: Floats, digits: int) -> str:
    own, rivals = values.mean(axis=0)
    better, worse = _counts(leads)
    counts = f"{better} better, {worse} worse, of {len(leads)}"
    return f"{own:.{digits}%} against {rivals:.{digits}%}; {counts}"
