"""Each paper has a reference, and a method by which its claims are judged."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Paper:
    title: str
    reference: str
    method: str


PAPERS = {
    "smirnov": Paper(
        "The claims of Smirnov et al.",
        "E. N. Smirnov, M. H. M. Winands, P. H. M. Spronck and M. P. D. Schadd (2007). "
        "Constructing reliable classifiers for road side assistance. In P. Adriaans, "
        "M. van Someren and S. Katrenko (eds.), Proceedings of the 18th Benelearn.",
        "The paper's table is private, so its figures are from other data than ours. Each claim "
        "is about pairs of methods. A cell gives the mean of each side, and the pairs in which "
        "the claimed method is clearly better and worse, by paired tests with Holm's correction "
        "at 5%. A claim is undecided while the other pairs could settle it either way. Lower is "
        "better, but for accuracy. R, the rejection that leaves no error, is the paper's measure. "
        "It has no test, so only a win counts, and one row can move it.",
    ),
    "ruta": Paper(
        "Ruta's claims",
        "D. Ruta (2005). Multidimensional selection model for classification. In Proceedings of "
        "the 7th International Conference on Enterprise Information Systems (ICEIS). SciTePress.",
        "Errors are judged by paired 95% intervals. The paper gives the search's own error, which "
        "is optimistic. For the rest it shows one run, and a claim holds here if it is true of "
        "clearly more than half of our runs, and fails if of clearly fewer.",
    ),
}
