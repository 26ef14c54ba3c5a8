"""In a notebook, a certificate has a view and a plot."""

from typing import TYPE_CHECKING

from demur.model.certificate import Certificate
from demur.reports import verdict
from demur.reports.templates import render

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def view(certificate: Certificate) -> str:
    return render(
        "notebook.html",
        headline=verdict.headline(certificate),
        warnings=verdict.warnings(certificate),
        lead=[*verdict.lead(certificate), verdict.evidence(certificate), *certificate.assumes],
        method=certificate.provenance.method,
        menu=verdict.menu_rows(certificate),
        target=verdict.target(certificate),
    )


def plot(certificate: Certificate, ax: "Axes | None") -> "Axes":
    """Draw in the notebook's own style, whose settings stay as they are."""
    import matplotlib.pyplot as plt
    from matplotlib.ticker import PercentFormatter

    from demur.reports.style import BLUE, GREY, VERMILION

    ax = ax or plt.subplots(layout="constrained")[1]
    accuracy = certificate.accuracy
    share = certificate.tally.accepted_share
    if curve := certificate.advice.curve:
        ax.plot(*zip(*curve, strict=True), color=BLUE, label="estimate, not certified")
    ax.axhline(accuracy, color=GREY, linestyle="--", label="target")
    if certificate.certified:
        promised = f"{verdict.percent(share)} automatic, at least {verdict.percent(accuracy, 3)}"
        label = f"certified: {promised} right"
        ax.plot(1 - share, accuracy, "o", color=VERMILION, label=label, clip_on=False, zorder=3)
    ax.set(xlim=(0, 1), xlabel="handed to a person", ylabel="accuracy among accepted")
    ax.set_ylim(top=min(ax.get_ylim()[1], 1.002))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    ax.legend()
    return ax
