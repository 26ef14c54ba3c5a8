"""An audit is put in plain words, for the terminal and the page. Tables come with a header."""

from collections.abc import Mapping

from demur.model.certificate import Row
from demur.reports.by_value import share_of_errors
from demur.reports.verdict import claim_words, percent
from demur.service.audit.audit import Audit
from demur.service.audit.samples import ALL, BOUNDS, OBSERVED, SPOT_CHECKS
from demur.service.audit.verdicts import BROKEN, KEPT

_CHECKS = {SPOT_CHECKS: "spot checks", **dict.fromkeys((ALL, OBSERVED, BOUNDS), "accepted cases")}
_COUNTED = {
    "other_models": "Decisions that other models made",
    "missing": "Spot checks and deferred cases that wait for a person",
    "repeated_decisions": "Decisions that were given again, and count once",
    "late": "Outcomes that came in files of their own",
    "repeated": "Outcomes that were given again, and count once",
    "corrected": "Outcomes that were corrected",
    "outdated": "Outcomes that are older than the one on record, and do not count",
    "unmatched": "Outcomes that belong to no decision, and were skipped",
    "unknown": "Outcomes of no class that the model knows, which count as errors",
}


def findings(audit: Audit) -> list[str]:
    claims = (" ".join([claim_sentence(audit, c), *next_steps(audit, c)]) for c in audit.claims)
    return [headline(audit), *claims, *unchecked(audit), share(audit), *data(audit), *audit.notices]


def counted(counts: Mapping[str, int]) -> list[str]:
    return [f"{words}: {counts[name]:,}." for name, words in _COUNTED.items() if counts.get(name)]


def headline(audit: Audit) -> str:
    """Say in one sentence whether the promise is kept, and what to do next."""
    if audit.alarm:
        moved = " and the data has moved" if audit.moved else ""
        step = "have people check every case until a renewed model is in force"
        return f"Alarm: the promise is broken{moved}, so {step}."
    verdict, step = _verdict_and_step(audit)
    if audit.moved:
        return f"{verdict}; the data has moved, so find out why and {step}."
    return f"{verdict}, so {step}."


def _verdict_and_step(audit: Audit) -> tuple[str, str]:
    routine = "go on adding outcomes" if audit.sample == OBSERVED else "go on with the spot checks"
    if any(claim["open"] for claim in audit.claims) and audit.sample == SPOT_CHECKS:
        routine = "settle the cases that wait"
    unsure = [claim for claim in audit.claims if claim["status"] != KEPT]
    if not audit.certificate.certified:
        return "The model is not certified and accepts no case", "renew it as the outcomes come in"
    if not audit.periods:
        return "The model has decided no case yet", "send it some"
    if audit.sample in (None, BOUNDS):
        step = "decide with spot checks or add observed outcomes"
        return "No alarm, but nothing shows that the promise is kept", step
    if not unsure:
        return "No alarm, and the promise is kept", routine
    if any(claim["fall"] for claim in unsure):
        return "No alarm yet, but the latest checks fall short of the promise", "check more cases"
    if all(claim["kept_until"] and claim["open"] for claim in unsure):
        return "No alarm: the promise was kept earlier, and later checks are still open", routine
    return "No alarm, but it is too early to tell whether the promise is kept", routine


def claim_sentence(audit: Audit, claim: Row) -> str:
    claimed = claim_words(audit.certificate, audit.certificate.findings[claim["claim"]].claim)
    counts = _evidence(audit, claim, claim)
    status = claim["status"].capitalize()
    if claim["value_limit"] and claim["broken_by"]:
        status += f" by {' and by '.join(claim['broken_by'])}"
    return f"{status}: the claim that {claimed} ({counts})."


def next_steps(audit: Audit, claim: Row) -> list[str]:
    """When it fell or was last shown to hold, and what a verdict would take."""
    lines = []
    fall = claim["fall"]
    forecast = claim["forecast"]
    if fall and fall["rows"] < claim["rows"]:
        is_first = fall["since"] == audit.periods[0]["period"]
        since = "Among the latest" if is_first else f"Since {fall['since']}"
        lines.append(f"{since}, {_evidence(audit, claim, fall)}.")
    if claim["broken_in"] and len(audit.periods) > 1:
        lines.append(f"The evidence was enough for an alarm by {claim['broken_in']}.")
    if claim["kept_until"] and len(audit.periods) > 1:
        lines.append(f"It was last shown to hold in {claim['kept_until']}.")
    if claim["status"] in (KEPT, BROKEN) or audit.sample == BOUNDS:
        return lines
    if not forecast:
        return [*lines, "The checks lie so near the promise that no verdict is in sight."]
    steps = ["settling the open checks"] if claim["open"] else []
    if forecast["checks"] > 1 or not steps:
        cases = _CHECKS[str(audit.sample)] if "accuracy" in claim else "sampled cases of that class"
        steps.append(f"about {forecast['checks']:,} more {cases}")
    needed = " and ".join(steps)
    if forecast["status"] == KEPT:
        return [*lines, f"If the checks go on like this, {needed} will show that it is kept."]
    doubt = "The checks are worse than promised, which may still be luck."
    return [*lines, doubt, f"If they go on like this, an alarm will come after {needed}."]


def unchecked(audit: Audit) -> list[str]:
    if audit.sample or not audit.periods:
        return []
    if audit.accepted_share == 0:
        return ["No case was accepted, so there is no promise to check."]
    target = audit.certificate.provenance.target
    return [f"No accepted case is a spot check or has an outcome in {target!r}."]


def share(audit: Audit) -> str:
    if not audit.periods:
        expected = percent(audit.certificate.tally.accepted_share)
        return f"In the certificate's test, {expected} of the cases were decided automatically."
    if not audit.rows:
        return "A review sheet does not show the share automated. Add the decided files for that."
    return (
        f"Of {audit.rows:,} cases, {percent(audit.accepted_share)} were decided automatically; "
        f"in the certificate's test, {percent(audit.certificate.tally.accepted_share)} were."
    )


def data(audit: Audit) -> list[str]:
    if not audit.periods:
        return []
    if not audit.rows:
        return ["Without the decided files, the data is not checked for moves."]
    moved = [move["column"] or "the share accepted" for move in audit.moves]
    new = [f"{name} ({percent(share)} of rows)" for name, share in audit.new_categories.items()]
    return [
        f"The data has moved in: {_some(moved)}." if moved else "No sign that the data has moved.",
        *([f"New categories in: {_some(new)}."] if new else []),
    ]


def move_rows(audit: Audit) -> list[list[str]]:
    return [["rows where", "since", "before", "now"]] + [
        [
            f"{m['column'] or 'the case'} is {m['rows']}",
            m["since"],
            *map(percent, (m["before"], m["now"])),
        ]
        for m in audit.moves
    ]


def answer_rows(audit: Audit) -> list[list[str]]:
    return [["answer", *_header(audit)]] + [[str(a["answer"]), *_cells(a)] for a in audit.answers]


def period_rows(audit: Audit) -> list[list[str]]:
    """Add the checks where one claim covers them all."""
    only = audit.claims[0]["periods"] if len(audit.claims) == 1 else None
    return [[audit.by, "cases", "automated", *(_header(audit) if only else ())]] + [
        [
            *(
                period["period"],
                f"{period['rows']:,}",
                percent(period["share"]),
            ),
            *(_cells(only[n]) if only else ()),
        ]
        for n, period in enumerate(audit.periods)
    ]


def claim_rows(audit: Audit, claim: Row) -> list[list[str]]:
    is_cap = "accuracy" not in claim
    header = ["sampled", "open", "missed", "not missed"] if is_cap else _header(audit)
    rows = [[audit.by, *header, "band"]] + [
        [p["period"], *_cells(p), "–".join(map(percent, p["band"]))] for p in claim["periods"]
    ]
    if not claim["value_limit"]:
        return rows
    by_value = [f"{header[-1]} by value", *(_right(p["value"]) for p in claim["periods"])]
    return [[*row, cell] for row, cell in zip(rows, by_value, strict=True)]


def _header(audit: Audit) -> list[str]:
    return [_CHECKS[audit.sample or ALL], "open", "wrong", "right"]


def _cells(counts: Row) -> list[str]:
    rows = counts["right"] + counts["wrong"] + counts["open"]
    return [f"{rows:,}", f"{counts['open']:,}", f"{counts['wrong']:,}", _right(counts)]


def _right(sums: Row) -> str:
    """The share that is right runs from the worst that open checks allow to the best."""
    total = sums["right"] + sums["wrong"] + sums["open"]
    ends = sums["right"], sums["right"] + sums["open"]
    return "–".join(dict.fromkeys(percent(end / total if total else None) for end in ends))


def _evidence(audit: Audit, claim: Row, counts: Row) -> str:
    known = counts["right"] + counts["wrong"]
    is_cap = "accuracy" not in claim
    cases = "such cases in a fair sample" if is_cap else _CHECKS[str(audit.sample)]
    words = f"{counts['wrong']:,} of {known:,} {cases} were {'missed' if is_cap else 'wrong'}"
    if value := counts.get("value"):
        words += share_of_errors(value["wrong"], value["right"] + value["wrong"])
    if audit.sample == BOUNDS and not is_cap:
        words = f"{counts['wrong']:,} of {counts['rows']:,} {cases} are known to be wrong"
    elif not known:
        words = f"none of the {cases} has an outcome" if counts["open"] else f"no {cases} yet"
    return f"{words}; {counts['open']:,} still open" if counts["open"] else words


def _some(names: list[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
