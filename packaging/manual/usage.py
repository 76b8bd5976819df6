"""Reads the command's --help, so that the man page and the completions cannot drift from it."""

import re
import subprocess
from dataclasses import dataclass, field
from enum import Enum

# The column where descriptions start. A longer left side pushes its description to the next line.
HELP_COLUMN = 36
LEFT_SIDE = re.compile(
    r"(?P<names>\S+)(?: (?P<value>(?!REQUIRED|Needs:|Excludes:)\S+))?(?P<repeats> \.\.\.)?"
    r"(?P<required> REQUIRED)?(?: Needs: (?P<needs>.+?))?(?: Excludes: (?P<excludes>.+))?"
)


class Completes(Enum):
    NOTHING = 0
    CHOICES = 1
    FILES = 2
    FOLDERS = 3
    TABLE_AND_FILE = 4


@dataclass
class Argument:
    """A flag, a positional argument, or a subcommand as its parent lists it."""

    names: list[str]
    heading: str
    help: str
    value: str
    choices: list[str]
    repeats: bool
    required: bool
    needs: list[str]
    excludes: list[str]

    @property
    def completes(self) -> Completes:
        kinds = self.value.split("|")
        if self.choices:
            return Completes.CHOICES
        if "TABLE=FILE" in kinds or "[VIEW=]FILE" in kinds:
            return Completes.TABLE_AND_FILE
        if "FILE" in kinds:
            return Completes.FILES
        return Completes.FOLDERS if "DIR" in kinds else Completes.NOTHING


@dataclass
class Command:
    name: str
    summary: str
    flags: list[Argument] = field(default_factory=list)
    positionals: list[Argument] = field(default_factory=list)
    subcommands: list["Command"] = field(default_factory=list)


def parse_argument(heading: str, left: str, description: str) -> Argument:
    parts = LEFT_SIDE.fullmatch(left)
    if parts is None:
        raise ValueError(f"cannot read this line of --help: {left}")
    value = parts["value"] or ""
    listed = re.search(r"\{(.+)\}", value)
    choices = listed[1].split(",") if listed else []
    return Argument(
        names=parts["names"].split(","),
        heading=heading,
        help=description,
        value="|".join(choices) or value,
        choices=choices,
        repeats=bool(parts["repeats"]),
        required=bool(parts["required"]),
        needs=(parts["needs"] or "").split(),
        excludes=(parts["excludes"] or "").split(),
    )


def parse_arguments(lines: list[str]) -> list[Argument]:
    arguments: list[Argument] = []
    heading = ""
    for line in filter(None, lines):
        if not line.startswith(" "):
            heading = line.removesuffix(":")
        elif line[:HELP_COLUMN].isspace():
            arguments[-1].help = f"{arguments[-1].help} {line.strip()}".strip()
        elif LEFT_SIDE.fullmatch(line.strip()):
            arguments.append(parse_argument(heading, line.strip(), ""))
        else:
            left, description = line[:HELP_COLUMN].strip(), line[HELP_COLUMN:]
            arguments.append(parse_argument(heading, left, description))
    return arguments


def read_command(*words: str) -> Command:
    """Describes the program, or the subcommand, that these words run."""
    text = subprocess.run([*words, "--help"], stdout=subprocess.PIPE, text=True, check=True).stdout
    summary, _, rest = text.partition("\nUsage: ")
    command = Command(words[-1].rpartition("/")[2], summary)
    for argument in parse_arguments(rest.splitlines()[1:]):
        if argument.heading == "Subcommands":
            command.subcommands.append(read_command(*words, argument.names[0]))
        elif argument.heading == "Positionals":
            command.positionals.append(argument)
        else:
            command.flags.append(argument)
    return command
