"""Each kind of method has the same colour, dash and marker in every figure."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

from demur.catalogue import Kind, Method
from demur.reports.style import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION
from demur.settings.lineup import SST_ALL, TCMNN

Look = dict[str, Any]

_LOOKS: dict[str | Kind, Look] = {
    Kind.BASE: {"color": BLACK, "linestyle": (0, (1, 1)), "marker": "o"},
    Kind.MCT: {"color": ORANGE, "linestyle": (0, (4, 1.5)), "marker": "^"},
    Kind.SST: {"color": BLUE, "linestyle": "-", "marker": "s"},
    TCMNN: {"color": GREEN, "linestyle": (0, (5, 1.2, 1, 1.2)), "marker": "D"},
    SST_ALL: {"color": VERMILION, "linestyle": (0, (8, 1.5)), "marker": "h"},
}
# Those with p-values share a figure with TCMNN, MCT and SST, so they take none of their colours.
_SCORE_LOOKS: dict[str, Look] = {
    "margin": {"color": ORANGE, "linestyle": "-", "marker": "<"},
    "entropy": {"color": SKY, "linestyle": (0, (4, 1.5)), "marker": ">"},
    "temperature": {"color": GREEN, "linestyle": (0, (8, 1.5)), "marker": "p"},
    "trust": {"color": BLUE, "linestyle": (0, (5, 1.2, 1, 1.2)), "marker": "d"},
    "variance": {"color": GREY, "linestyle": "-", "marker": "H"},
    "lac": {"color": PURPLE, "linestyle": "-", "marker": "8"},
    "aps": {"color": VERMILION, "linestyle": (0, (4, 1.5)), "marker": "X"},
}


def looks_of(methods: Mapping[str, Method]) -> dict[str, Look]:
    colours = cycle([PURPLE, SKY, GREY])
    markers = cycle("vP*X")
    own: dict[str, Look] = {}
    looks = {}
    for name, method in methods.items():
        family = name.partition("-")[0]
        built_in = _SCORE_LOOKS.get(family) if method.kind == Kind.SCORE else _LOOKS.get(name)
        look = built_in or _LOOKS.get(method.kind) or own.get(family)
        if not look:
            look = {"color": next(colours), "linestyle": (0, (2, 1)), "marker": next(markers)}
            own[family] = look
        looks[name] = look
    return looks
