"""Runs Debian's PostgreSQL in a temporary folder. It listens on a Unix socket there, and no port."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path


class Postgres:
    def __init__(self, folder: str) -> None:
        installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        if not installed:
            raise RuntimeError("PostgreSQL is not installed; `./dev test` installs it")
        self.programs = installed[0].parent
        self.folder = folder
        self.user = "nobody" if os.getuid() == 0 else None  # it refuses to run as root
        if self.user:
            shutil.chown(folder, self.user)

    def run(self, program: str, *arguments: str, text: str = "") -> str:
        done = subprocess.run(
            [self.programs / program, *arguments],
            input=text,
            cwd=self.folder,
            user=self.user,
            env={"LC_ALL": "C.UTF-8", "PGDATA": f"{self.folder}/data"},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if done.returncode != 0:
            raise RuntimeError(f"{program} failed:\n{done.stderr}")
        return done.stdout

    def execute(self, sql: str) -> list[str]:
        """Returns a line for each row that the statements give."""
        connection = ("-h", self.folder, "-U", "test", "postgres")
        printed = self.run("psql", "-XqAt", "-v", "ON_ERROR_STOP=1", *connection, text=sql)
        return printed.split("\n")[:-1]


@contextlib.contextmanager
def running_postgres() -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory(prefix="headwater-postgres-") as folder:
        server = Postgres(folder)
        server.run("initdb", "--no-sync", "--username=test", "--auth=trust")
        options = f"-k {folder} -c listen_addresses= -c fsync=off -c jit=off"
        server.run("pg_ctl", "start", "--log=log", "-o", options)
        try:
            yield server
        finally:
            server.run("pg_ctl", "stop", "--mode=immediate")
