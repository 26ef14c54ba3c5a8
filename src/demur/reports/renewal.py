"""What a renewal says, before and after it opens its test sample."""

from demur.certified.service.renewal import Attempt, Forecast
from demur.reports.verdict import chance, headline, lead, percent


def outlook(forecast: Forecast, force: bool) -> list[str]:
    lines = {
        f"A new model would learn from {forecast.training_rows:,} rows, and be tested on a fair "
        f"sample of {forecast.sample_rows:,} from service.": True,
        f"Of those, {forecast.open_rows:,} have no known outcome, and count as errors.": (
            forecast.open_rows
        ),
        f"The latest {forecast.waiting_rows:,} decisions wait until more of their outcomes "
        "are in.": forecast.waiting_rows,
        forecast.obstacle
        or f"It is expected to accept {percent(forecast.expected_share)} of cases (chance of "
        f"certifying: {chance(forecast.chance)}). The model in force accepts "
        f"{percent(forecast.share_now)}.": True,
        "Renewal is likely to gain.": forecast.is_likely,
        "Renewal is not likely to gain, so the sample stays unopened, and its rows are saved for "
        "a later one.": not forecast.goes_ahead(force),
    }
    return [line for line, applies in lines.items() if applies]


def result(attempt: Attempt, force: bool) -> list[str]:
    certificate = attempt.model.certificate
    verb = "more" if attempt.share > attempt.share_before else "no more"
    compared = (
        f"The new model accepts {verb} of the sample than the model in force: "
        f"{percent(attempt.share)} against {percent(attempt.share_before)}."
    )
    if attempt.is_kept(force):
        return [headline(certificate), *lead(certificate), compared]
    return [
        compared if certificate.certified else "The new model could not be certified.",
        "No model is written. The sample is spent, and its rows will train the next renewal.",
    ]
