"""The parts of the shells' completions that list subcommands and flags."""

import re
from collections.abc import Iterator
from shlex import quote

from usage import Argument, Command, Completes


def bash_action(argument: Argument) -> str:
    return {
        Completes.NOTHING: "nothing",
        Completes.CHOICES: quote(f"words {' '.join(argument.choices)}"),
        Completes.FILES: "files",
        Completes.FOLDERS: "folders",
        Completes.TABLE_AND_FILE: "files",
    }[argument.completes]


def bash(program: Command) -> Iterator[str]:
    names = " ".join(command.name for command in program.subcommands)
    for command in [*program.subcommands, program]:
        yield f"    {'*' if command is program else command.name})"
        flags = [
            f"[{name}]={bash_action(flag) if flag.value else 'switch'}"
            for flag in command.flags
            for name in flag.names
        ]
        actions = [bash_action(positional) for positional in command.positionals]
        if command is program:
            actions = [quote(f"words {names}")]
        yield f"      flags=({' '.join(flags)})"
        yield f"      positionals=({' '.join(actions)})"
        yield "      ;;"


def zsh_value(argument: Argument) -> str:
    action = {
        Completes.NOTHING: " ",
        Completes.CHOICES: f"({' '.join(argument.choices)})",
        Completes.FILES: "_files",
        Completes.FOLDERS: "_files -/",
        Completes.TABLE_AND_FILE: "_headwater_input",
    }[argument.completes]
    return f":{zsh_text(argument.value)}:{action}"


def zsh_text(text: str) -> str:
    return re.sub(r"[][:\\]", r"\\\g<0>", text)


def zsh(program: Command) -> Iterator[str]:
    yield "  local -a subcommands=("
    for command in program.subcommands:
        yield f"    {quote(f'{command.name}:{command.summary}')}"
    yield from ("  )", "  local -a specs", "  case $words[2] in")
    for command in [*program.subcommands, program]:
        yield f"    {'*' if command is program else command.name}) specs=("
        for flag in command.flags:
            for name in flag.names:
                spec = "*" * flag.repeats + name + "=" * bool(flag.value and name.startswith("--"))
                spec += f"[{zsh_text(flag.help)}]" + (zsh_value(flag) if flag.value else "")
                yield f"      {quote(spec)}"
        for positional in command.positionals:
            yield f"      {quote('*' * positional.repeats + zsh_value(positional))}"
        yield "    ) ;;"
    yield "  esac"


def fish_text(text: str) -> str:
    return "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"


def fish_action(argument: Argument) -> str:
    return {
        Completes.NOTHING: "--no-files",
        Completes.CHOICES: f"--no-files -a '{' '.join(argument.choices)}'",
        Completes.FILES: "--force-files",
        Completes.FOLDERS: "--no-files -a '(__fish_complete_directories)'",
        Completes.TABLE_AND_FILE: "--force-files",
    }[argument.completes]


def fish_flags(start: str, command: Command) -> Iterator[str]:
    for flag in command.flags:
        names = " ".join(f"-l {n[2:]}" if n.startswith("--") else f"-s {n[1:]}" for n in flag.names)
        value = f" -r {fish_action(flag)}" if flag.value else ""
        yield f"{start} {names}{value} -d {fish_text(flag.help)}"


def fish(program: Command) -> Iterator[str]:
    top = "complete -c headwater -n __fish_use_subcommand"
    yield from fish_flags(top, program)
    for command in program.subcommands:
        yield f"{top} --no-files -a {command.name} -d {fish_text(command.summary)}"
        start = f"complete -c headwater -n '__headwater_runs {command.name}'"
        if command.positionals and command.positionals[0].completes is not Completes.FILES:
            yield f"{start} {fish_action(command.positionals[0])}"
        yield from fish_flags(start, command)
