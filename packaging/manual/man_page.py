"""The man page's sections on subcommands, in roff."""

from collections.abc import Iterator
from itertools import groupby

from usage import Argument, Command


def roff(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return rf"\&{escaped}" if escaped.startswith(".") else escaped


def bold(words: list[str]) -> str:
    return ", ".join(rf"\fB{roff(word)}\fR" for word in words)


def italic(text: str) -> str:
    return rf"\fI{roff(text)}\fR"


def flag_with_value(flag: Argument) -> str:
    return f"{bold(flag.names)} {italic(flag.value)}" if flag.value else bold(flag.names)


def synopsis(command: Command) -> str:
    words = [bold([f"headwater {command.name}"]), f"[{italic('options')}]"]
    words += [f"{bold(f.names[:1])} {italic(f.value)}" for f in command.flags if f.required]
    for positional in command.positionals:
        word = italic(positional.value) + ("..." if positional.repeats else "")
        words.append(word if positional.required else f"[{word}]")
    return " ".join(words)


def entry(title: str, argument: Argument) -> Iterator[str]:
    yield from (".TP", title, roff(argument.help) + ".")
    if argument.repeats:
        yield "May be repeated."
    if argument.needs:
        yield f"Needs {bold(argument.needs)}."
    if argument.excludes:
        yield f"Not with {bold(argument.excludes)}."


def subcommands(program: Command) -> Iterator[str]:
    for command in program.subcommands:
        yield from (f".SS {command.name}", synopsis(command), ".PP", roff(command.summary) + ".")
        for positional in command.positionals:
            yield from entry(italic(positional.value), positional)
        for heading, flags in groupby(command.flags, lambda flag: flag.heading):
            if heading != "Options":
                yield from (".PP", roff(heading))
            for flag in flags:
                if "--help" not in flag.names:
                    yield from entry(flag_with_value(flag), flag)
