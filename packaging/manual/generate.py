"""Prints a template with what the command's --help says in place of its @NAME@.

generate.py COMMAND TEMPLATE
"""

import sys
from pathlib import Path

import completions
import man_page
from usage import read_command

PARTS = {
    "@ROFF@": man_page.subcommands,
    "@BASH@": completions.bash,
    "@ZSH@": completions.zsh,
    "@FISH@": completions.fish,
}


def main(command: str, template: str) -> None:
    program = read_command(command)
    for line in Path(template).read_text().splitlines():
        print("\n".join(PARTS[line](program)) if line in PARTS else line)


if __name__ == "__main__":
    main(*sys.argv[1:])
