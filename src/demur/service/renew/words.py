"""A renewal says this before and after it opens its test sample."""

from demur.reports.verdict import chance, headline, lead, percent
from demur.service.renew.renewal import Attempt, Forecast


def outlook(forecast: Forecast, force: bool) -> list[str]:
    lines = [
        f"A new model would learn from {forecast.training_rows:,} rows, and be tested on a fair "
        f"sample of {forecast.sample_rows:,} from service."
    ]
    if forecast.outdated_rows:
        lines.append(
            f"The {forecast.outdated_rows:,} decisions before the alarm or the move may train the "
            "new model, but only later ones can test it."
        )
    if forecast.open_rows:
        lines.insert(
            1, f"Of those, {forecast.open_rows:,} have no known outcome, and count as errors."
        )
    if forecast.waiting_rows:
        lines.append(
            f"The latest {forecast.waiting_rows:,} decisions wait until more of their outcomes "
            "are in."
        )
    lines.append(forecast.obstacle or _comparison(forecast))
    if forecast.is_likely:
        lines.append("Renewal is likely to gain.")
    if not forecast.goes_ahead(force):
        lines.append(
            "Renewal is not likely to gain, so the sample stays unopened, and its rows are saved "
            "for a later one."
        )
    return lines


def result(attempt: Attempt) -> list[str]:
    certificate = attempt.model.certificate
    if not attempt.is_kept:
        return [
            "The new model could not be certified.",
            "No model is written. The sample is spent, and its rows will train the next renewal.",
        ]
    verb = "more" if attempt.share > attempt.share_before else "no more"
    compared = (
        f"The new model accepts {verb} of the sample than the model in force: "
        f"{percent(attempt.share)} against {percent(attempt.share_before)}."
    )
    return [headline(certificate), *lead(certificate), compared]


def _comparison(forecast: Forecast) -> str:
    bar = f"the share to beat is {percent(forecast.share_to_beat)}"
    if not forecast.share_to_beat:
        bar = "it has no promise that still holds"
    return (
        f"It is expected to accept {percent(forecast.expected_share)} of cases (chance of "
        f"certifying: {chance(forecast.chance)}). The model in force accepts "
        f"{percent(forecast.share_now)}, and {bar}."
    )
