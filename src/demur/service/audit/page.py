"""An audit becomes a page, and the one object that the command and Python hand out."""

from collections import Counter
from dataclasses import dataclass, fields, replace
from html import escape
from typing import Any

from demur.model.certificate import Row
from demur.rejection.martingales import FALSE_ALARM_RATE
from demur.reports.pages.axes import Axes
from demur.reports.templates import render
from demur.reports.verdict import percent
from demur.service.audit import words
from demur.service.audit.audit import Audit

_MOST_TICKS = 4
_LONGEST_TICK = 12


@dataclass(frozen=True, repr=False)
class AuditReport(Audit):
    @classmethod
    def of(cls, audit: Audit) -> "AuditReport":
        return replace(cls(**vars(audit)), notices=[*words.counted(audit.counts), *audit.notices])

    def after_import(self, imported: Counter[str]) -> "AuditReport":
        """Add what happened to the files that were just taken in."""
        counts = {name: imported[name] for name in ("repeated_decisions", "repeated", "corrected")}
        counts |= {"unmatched": imported["unmatched"], "late": imported["added"]}
        notices = [*words.counted(counts | {"outdated": imported["outdated"]}), *self.notices]
        counts["rows"] = self.counts["rows"] + imported["repeated_decisions"]
        return replace(self, counts=self.counts | counts, notices=notices)

    def __repr__(self) -> str:
        return "\n".join(words.findings(self))

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 40rem; border: 0"
        return f'<iframe sandbox style="{style}" srcdoc="{escape(self.page())}"></iframe>'

    def as_mapping(self) -> Row:
        """Give what `demur audit --json` prints."""
        shown = {each.name: getattr(self, each.name) for each in fields(self) if each.repr}
        claims = [claim | {"sentence": words.claim_sentence(self, claim)} for claim in self.claims]
        result = {"alarm": self.alarm, "moved": self.moved, "headline": self.headline}
        return result | shown | {"claims": claims}

    @property
    def headline(self) -> str:
        return words.headline(self)

    def page(self, template: str = "audit.html", **more: Any) -> str:
        shares = [period["share"] for period in self.periods]
        expected = self.certificate.tally.accepted_share
        return render(
            template,
            frame="served.html" if more else "page.html",
            **{"title": f"Audit of model {self.model_id}"} | more,
            audit=self,
            words=words,
            claim_charts=[self._claim_charts(claim) for claim in self.claims],
            share_chart=shares and self._chart("decided automatically", shares, [], expected),
            level=percent(self.certificate.settings.confidence_level, 3),
            false_alarms=percent(FALSE_ALARM_RATE),
        )

    def _claim_charts(self, claim: Row) -> list[Row]:
        """Draw it by count, and then any by value."""
        periods = claim["periods"]
        label = "right" if "accuracy" in claim else "not missed"
        promised = self.certificate.findings[claim["claim"]].claim.accuracy
        bands = [p["rows"] and p["band"] for p in periods]
        charts = [self._chart(label, list(map(_share_right, periods)), bands, promised)]
        if claim["value_limit"]:
            shares = [_share_right(p["value"]) for p in periods]
            charts.append(self._chart(f"{label} by value", shares, [], promised))
        return charts

    def _chart(self, label: str, shares: list[Any], bands: list[Any], guide: float) -> Row:
        """A band that open checks make very wide runs off the foot."""
        lowest = min(share for share in (*shares, guide) if share is not None)
        names = tuple(period["period"] for period in self.periods)
        axes = _PeriodAxes(self.by, label, max(0.0, 1 - 1.6 * (1 - lowest)), names)
        return {
            "axes": axes,
            "guide": axes.y(guide),
            "width": round(min(24, 0.7 * (axes.right - axes.left) / len(names)), 1),
            "points": [(axes.at(n), axes.y(s)) for n, s in enumerate(shares) if s is not None],
            "bands": [(axes.at(n), *map(axes.y, band)) for n, band in enumerate(bands) if band],
        }


def _share_right(sums: Row) -> float | None:
    known = sums["right"] + sums["wrong"]
    return sums["right"] / known if known else None


@dataclass(frozen=True)
class _PeriodAxes(Axes):
    names: tuple[str, ...] = ()

    height = 250
    bottom = 202

    def at(self, period: int) -> float:
        return self.x((period + 0.5) / len(self.names))

    @property
    def x_ticks(self) -> list[tuple[float, str]]:
        step = -(-len(self.names) // _MOST_TICKS)
        named = list(enumerate(self.names))[step // 2 :: step]
        return [
            (self.at(n), name if len(name) <= _LONGEST_TICK else f"…{name[1 - _LONGEST_TICK :]}")
            for n, name in named
        ]
