"""The cases in flink_dialect/, and the rows that Flink gave for them.

NAME.sql holds cases, each of which runs after the tables of tables.sql that it names. NAME.rows
holds the lines that Flink wrote, by case and output. As a program, this runs the cases in real
Flink, and checks those lines or writes them afresh.

Flink loses rows of windows that have an offset or a time zone, once its watermark reaches them. So
those cases read a table whose watermark is a day behind, such as patient_sales.
"""

import argparse
import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parent / "flink_dialect"
TABLES = FOLDER / "tables.sql"
TOPICS = sorted(path.stem for path in FOLDER.glob("*.sql") if path != TABLES)


def sections(path: Path) -> dict[str, str]:
    """The text under each line such as `-- name`."""
    parts = re.split(r"^-- (\S+)\n", path.read_text("utf-8"), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def with_tables(sql: str) -> str:
    """The case, after the tables that it names."""
    words = set(re.findall(r"[\w.]+", sql))
    tables = TABLES.read_text("utf-8").strip().split("\n\n")
    return "\n\n".join([*(table for table in tables if table.split()[2] in words), sql])


def copy_inputs(folder: Path) -> None:
    for path in FOLDER.glob("*.jsonl"):
        shutil.copy(path, folder)


class FlinkError(Exception):
    """Flink refused a case, or its job failed."""


def ask_flink(flink: subprocess.Popen[str], folder: Path, case: str, sql: str) -> list[str]:
    assert flink.stdin and flink.stdout
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "job.sql").write_text(with_tables(sql), "utf-8")
    print("job.sql", file=flink.stdin, flush=True)
    if (answer := flink.stdout.readline()) != "done\n":
        causes = re.findall(r"(?:^|Caused by: )([^\t\n]+)", answer)
        raise FlinkError("\n  ".join([f"Flink cannot run {case}:", *causes]))
    lines = []
    for output in sorted(folder.glob("out/*")):
        written = "".join(part.read_text("utf-8") for part in output.iterdir())
        lines += [f"-- {case}/{output.name}\n", *sorted(written.splitlines(keepends=True))]
    return lines or [f"-- {case}/result\n"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="store what Flink gives")
    parser.add_argument("--topic", action="append", choices=TOPICS, help="run only these")
    options = parser.parse_args()
    libraries = Path(os.environ["FLINK_HOME"]).resolve() / "lib/*"
    # The jobs are too brief for the JVM's optimising compiler to pay.
    java = ["java", "-XX:TieredStopAtLevel=1", "-cp", str(libraries), str(FOLDER / "RunJobs.java")]
    differences: list[str] = []
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            java, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        ) as flink,
    ):
        copy_inputs(Path(folder))
        for topic in options.topic or TOPICS:
            given = []
            for case, sql in sections(FOLDER / f"{topic}.sql").items():
                try:
                    given += ask_flink(flink, Path(folder), case, sql)
                except FlinkError as error:
                    differences.append(f"{error}\n")
            rows = FOLDER / f"{topic}.rows"
            if options.write:
                rows.write_text("".join(given), "utf-8")
            stored = rows.read_text("utf-8").splitlines(keepends=True)
            differences += difflib.unified_diff(stored, given, rows.name, "Flink")
    sys.stdout.writelines(differences)
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
