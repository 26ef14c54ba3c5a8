"""Some shares differ from the evidence's, and yet are no sign that the data has moved."""

from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur._core.seeds import stream
from demur.certify.tally import share_interval
from demur.classifiers.fitted.given import with_score
from demur.evidence.evidence import Evidence
from demur.model.predictor import Predictor
from demur.model.profile import Profile
from demur.settings.table import FileSettings
from demur.tables.dataset import Dataset
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import periods_of

_MOST_ROWS = 2_000
_MOST_ROWS_IN_TIME = 10_000
_ROWS_OF_A_PERIOD = 100
_MOST_PERIODS = 48
_VARIES = 0.001  # the level at which a share counts as changing with time
_REFIT_LEVEL = 0.99
_REFIT_LEEWAY = 0.1


@dataclass(frozen=True)
class OwnRows:
    """This is a sample of the model's own table, as the saved model judges it."""

    data: Encoded
    accepted: Bools
    times: Ints | None

    @classmethod
    def of(
        cls,
        cases: Dataset,
        table: FileSettings,
        predictor: Predictor,
        thresholds: Floats,
        seed: int,
    ) -> "OwnRows":
        most = _MOST_ROWS if cases.labels.times is None else _MOST_ROWS_IN_TIME
        cases = cases.take(np.sort(stream(seed, "own rows").permutation(len(cases))[:most]))
        judged = predictor.judge(cases.arriving, table, cases.conventions)
        is_sure = judged.reliability > thresholds[judged.segments, judged.prediction]
        return cls(with_score(judged.data), is_sure & ~judged.objections.any, cases.labels.times)

    def allowed_by(self, profile: Profile) -> Profile:
        """A model is surer of the rows that it learnt from. With times, the evidence is only the
        latest period, and the earlier ones show what the seasons bring.
        """
        shares = self._yeses(profile, np.arange(len(self.data))) / len(self.data)
        if self.times is None:
            return profile.allowing(np.where(_are_learnt(profile, self.data), shares, np.nan))
        count = int(np.clip(len(self.data) // _ROWS_OF_A_PERIOD, 1, _MOST_PERIODS))
        periods = periods_of(self.times, count)
        sizes = np.bincount(periods)[:, None]
        yeses = np.array([self._yeses(profile, periods == n) for n in range(len(sizes))])
        varying = np.where(_vary(yeses, sizes), yeses / sizes, np.nan)
        return profile.allowing(shares).allowing(varying)

    def _yeses(self, profile: Profile, rows: Ints | Bools) -> Ints:
        return np.append(profile.yeses(self.data.take(rows)), self.accepted[rows].sum())


def allowing_for_refit(
    profile: Profile, data: Encoded, evidence: Evidence, accepted: Bools
) -> Profile:
    """The folds' models judged the evidence, and the saved one reads and accepts a little apart."""
    leeway = np.where(_are_learnt(profile, data), _REFIT_LEEWAY, np.nan)
    ends = np.stack([profile.shares - leeway, profile.shares + leeway])
    forecast = np.full(ends.shape, np.nan)
    forecast[:, -1] = share_interval(evidence, accepted, _REFIT_LEVEL)
    return profile.allowing(ends).allowing(forecast)


def _are_learnt(profile: Profile, data: Encoded) -> Bools:
    """Tell whether a fitted model shapes the answer: for each question, and for the
    rows accepted.
    """
    of_texts = np.concatenate([np.empty(0, np.int64), *data.texts])
    return np.append(np.isin(profile.columns, of_texts), True)


def _vary(yeses: Ints, sizes: Ints) -> Bools:
    """Tell which columns of periods × questions vary, by Pearson's test."""
    from scipy.special import chdtrc

    shares = yeses.sum(axis=0) / sizes.sum()
    variances = np.maximum(sizes * shares * (1 - shares), 1)
    statistics = ((yeses - sizes * shares) ** 2 / variances).sum(axis=0)
    return chdtrc(max(len(sizes) - 1, 1), statistics) < _VARIES
