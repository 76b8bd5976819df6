#!/usr/bin/env python3
"""Runs every fenced block of the manual, and follows every link.

    tests/system/docs/check.py [PAGE...]

It uses the library and the command that pkg-config finds. A page's blocks run in order, in an
empty folder that has a link to `examples`. A block of any other kind than these is a fault:

    sh                        is run by bash, and every command must succeed
    sh run-by=SCRIPT          for what cannot run here: each command must stand in that script
    console                   each `$ ` command is run, and must print the lines after it
    sql                       must pass `headwater check`; with `dialect=NAME`, in that dialect
    c, cpp, rust, go, python  a whole program, which is built and run; with `no_run`, only built
    output                    what the block before it prints
    json, toml, mermaid       must be well formed
    csv, ini                  must have `file=`

`file=NAME` saves a block for later ones, one of which must name it. In output, `…` stands for
anything. Each tcp://HOST:PORT and 127.0.0.1:PORT becomes a free port on loopback, and each bus's
URL that of a server which is started for the page. `data=NAME` marks a block that reads a file
which is not in the repository, from the folder that HEADWATER_DATA names; without that, the
block is skipped. `$FLINK_HOME` is a copy of the Flink that it names, and `$PREFIX` the installation.
"""

import json
import os
import re
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pages
from pages import Block, Fault
from programs import BUILDERS, pkg_config
from session import ROOT, Session

OPTIONS = {"file", "data", "dialect", "no_run", "run-by"}


def shell(session: Session, script: str) -> str:
    return session.run("bash", "-euo", "pipefail", "-c", script)


def words_of_commands(script: str) -> list[str]:
    lines = re.sub(r"(^|\s)#.*", "", script.replace("\\\n", " ")).splitlines()
    return [" ".join(line.split()) for line in lines if line.strip()]


def find_in_script(block: Block) -> None:
    script = block.options["run-by"]
    lines = words_of_commands((ROOT / script).read_text("utf-8"))
    for command in words_of_commands(block.text):
        whole = re.compile(rf"(?<![\w/-]){re.escape(command)}(?![\w/-])")
        if not any(map(whole.search, lines)):
            raise Fault(f"{script} does not run: {command}")


def check_diagram(text: str) -> None:
    bare = re.sub(r'"[^"\n]*"', "", text)
    is_balanced = all(bare.count(left) == bare.count(right) for left, right in ("[]", "()", "{}"))
    if not re.match(r"flowchart |sequenceDiagram", text) or '"' in bare or not is_balanced:
        raise Fault("this is not a whole flowchart or sequence diagram")


def run_block(session: Session, block: Block) -> str | None:
    """Gives what it printed, if it was run."""
    if unknown := block.options.keys() - OPTIONS:
        raise Fault(f"the option {unknown.pop()} is not known")
    if block.language == "sh" and "run-by" in block.options:
        find_in_script(block)
        return None
    if name := block.options.get("data"):
        if "HEADWATER_DATA" not in os.environ:
            print(f"skipped a block that needs {name}, as HEADWATER_DATA is not set")
            return None
        if not (session.folder / name).exists():
            (session.folder / name).symlink_to(Path(os.environ["HEADWATER_DATA"], name).resolve())
    text = session.localise(block.text)
    if name := block.options.get("file"):
        (session.folder / name).write_text(text, "utf-8")

    match block.language:
        case "sh":
            return shell(session, text)
        case "console":
            for command, shown in pages.commands(text):
                pages.compare(shown, shell(session, command))
        case "output" if session.printed is not None:
            pages.compare(text, session.printed)
        case "sql":
            query = session.new_folder() / "query.sql"
            query.write_text(text, "utf-8")
            dialect = block.options.get("dialect", "headwater")
            session.run("headwater", "check", "--dialect", dialect, query)
        case language if language in BUILDERS:
            file, build = BUILDERS[language]
            source = session.new_folder() / file
            source.write_text(text, "utf-8")
            program = build(session, source)
            return None if "no_run" in block.options else session.run(*program)
        case "json":
            json.loads(text)
        case "toml":
            tomllib.loads(text)
        case "mermaid":
            check_diagram(text)
        case "csv" | "ini" if "file" in block.options:
            pass
        case _:
            raise Fault(f"there is no way to check this '{block.language}' block: see {__file__}")
    return None


def faults_of(page: Path) -> list[str]:
    """Its broken links, and the first block that fails, since later ones may depend on that."""
    faults, line = [], 1
    try:
        faults = [f"{page}:{at}: {link} leads nowhere" for at, link in pages.broken_links(page)]
        blocks = pages.read(page)[0]
        with Session() as session:
            for place, block in enumerate(blocks, 1):
                line, file = block.line, block.options.get("file")
                if file and not any(file in later.text for later in blocks[place:]):
                    raise Fault(f"no later block uses {file}")
                session.printed = run_block(session, block)
    except (Fault, OSError, ValueError) as fault:
        faults.append(f"{page}:{line}: {fault}")
    return faults


def use_installed_command() -> None:
    """And after it those of ./dev, which builds the cluster's without installing it."""
    prefix = pkg_config("--variable=prefix")[0]
    os.environ["PREFIX"] = prefix
    os.environ["PATH"] = f"{prefix}/bin:{ROOT}/build:{os.environ['PATH']}"


def main() -> int:
    use_installed_command()
    readme = ROOT / "README.md"
    manual = sorted(ROOT.glob("docs/**/*.md"))
    chosen = [Path(name) for name in sys.argv[1:]]
    faults = [
        f"{readme}: it does not link {page.name}"
        for page in ([] if chosen else manual)
        if f"({page.relative_to(ROOT)})" not in readme.read_text("utf-8")
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        faults += [
            fault for some in pool.map(faults_of, chosen or [readme, *manual]) for fault in some
        ]
    print("\n".join(faults) or "The manual's blocks and links are sound.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
