"""These sentences follow the headline, with the claims set apart as lists."""

from dataclasses import dataclass

from demur.model.certificate import Certificate
from demur.reports import verdict


@dataclass(frozen=True)
class ClaimList:
    title: str
    sentences: list[str]
    is_certified: bool


def lead_blocks(certificate: Certificate) -> list[str | ClaimList]:
    """Paragraphs and lists. Claims that failed come first, so that many others cannot hide them."""
    lines = verdict.lead(certificate)
    findings = certificate.findings
    if len(findings) == 1:
        return [*lines]
    sentences = verdict.claim_sentences(certificate)[: len(findings)]
    lists = []
    for title, is_certified in (("Not certified", False), ("Certified", True)):
        pairs = zip(sentences, findings, strict=True)
        if own := [words for words, f in pairs if (f.threshold is not None) == is_certified]:
            count = f"{len(own):,} of {len(findings):,} claims"
            lists.append(ClaimList(f"{title}: {count}", own, is_certified))
    start = lines.index(sentences[0])
    return [*lines[:start], *lists, *lines[start + len(sentences) :]]
