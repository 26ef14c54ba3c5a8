"""A study's `select`, whose pool may draw on the catalogue. The search itself lies below that."""

from pydantic import Field, field_validator

from demur.catalogue import names_for
from demur.errors import InputError, check_known
from demur.settings.base import check_distinct
from demur.settings.plugin import Plugin
from demur.settings.select import PAPER_CLASSIFIERS, PoolMember, SelectSettings

_OTHERS = ", ".join(f"`{name}`" for name in sorted(names_for("select")))


class PoolSettings(SelectSettings):
    """The defaults are the paper's protocol."""

    classifiers: list[PoolMember] = Field(
        list(PAPER_CLASSIFIERS),
        min_length=1,
        description=f"The pool: the paper's six, {_OTHERS}, or any classifier as a plug-in.",
    )

    @field_validator("classifiers")
    @classmethod
    def _classifiers_are_known(cls, members: list[str | Plugin]) -> list[str | Plugin]:
        known = (*PAPER_CLASSIFIERS, *names_for("select"))
        for member in members:
            if isinstance(member, str):
                check_known(member, known, "classifier")
            elif member.name in known:
                raise InputError(f"{member.name!r} is a built-in classifier. Rename the plug-in.")
        check_distinct((m if isinstance(m, str) else m.name for m in members), "classifiers")
        return members
