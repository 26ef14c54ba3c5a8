"""Prints commands.md from the command's own parser: `make reference`."""

from argparse import Action, ArgumentParser
from collections.abc import Callable

from docstrings import table

from demur.cli import COMMANDS

INTRODUCTION = """\
# Commands

<!-- Made by `make reference` from demur.cli. Edit the flags' help, not this page. -->

`demur COMMAND --help` prints the same. [outputs.md](outputs.md) lists the exit statuses, and the
files and columns that the commands write.
"""

Flags = Callable[[ArgumentParser], None]


def section(name: str, add_flags: Flags, purpose: str) -> str:
    parts = [f"## `demur {name}`", f"{purpose.capitalize()}."]
    last_alike = [other for other, flags, _ in COMMANDS if flags is add_flags][-1]
    if last_alike != name:
        parts.append(f"It takes the arguments of [`demur {last_alike}`](#demur-{last_alike}).")
        return "\n\n".join(parts) + "\n"
    parser = ArgumentParser(add_help=False)
    add_flags(parser)
    actions = sorted(parser._actions, key=lambda action: bool(action.option_strings))
    rows = [(spelling(action), action.help % vars(action)) for action in actions]
    parts.append(table(["Argument", "Meaning"], rows))
    if parser.epilog:
        parts.append(parser.epilog)
    return "\n\n".join(parts) + "\n"


def spelling(action: Action) -> str:
    value = action.metavar or "|".join(action.choices or [action.dest.upper()])
    if action.nargs in ("*", "+"):
        value += "…"
    if not action.option_strings:
        return f"`[{value}]`" if action.nargs in ("?", "*") else f"`{value}`"
    flag = ", ".join(action.option_strings)
    if action.nargs != 0:
        flag += f" {value}"
    return f"`{flag}` (required)" if action.required else f"`{flag}`"


if __name__ == "__main__":
    overview = [(f"[`{name}`](#demur-{name})", purpose) for name, _, purpose in COMMANDS]
    sections = [section(*command) for command in COMMANDS]
    print(INTRODUCTION, table(["Command", "Purpose"], overview) + "\n", *sections, sep="\n", end="")
