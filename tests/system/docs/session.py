"""Where one page's blocks run: a folder, and servers and ports on loopback."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from pages import Fault

ROOT = Path(__file__).resolve().parents[3]
sys.path.append(str(ROOT / "tests" / "system" / "bus"))
sys.path.append(str(ROOT / "bindings" / "flink" / "standalone"))
from flink_cluster import Cluster
from servers import PATIENCE, Kafka, Mosquitto, Nats, free_port

ADDRESS = re.compile(
    r"\b(?P<bus>nats|mqtt|kafka)://[\w.,:-]+|(?:(?P<tcp>tcp://)[\w.*-]+|127\.0\.0\.1):(?P<port>\d+)"
)


class Session(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self.scratch = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.folder = self.new_folder()
        (self.folder / "examples").symlink_to(ROOT / "examples")
        self.printed: str | None = None  # by the last block
        self.ports: dict[str, int] = {}
        self.buses: dict[str, str] = {}
        self.environment: dict[str, str] | None = None

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def localise(self, text: str) -> str:
        """Points every address at this machine."""
        if "$FLINK_HOME" in text and self.environment is None:
            self.environment = self.local_flink()
        return ADDRESS.sub(self.local_address, text)

    def local_flink(self) -> dict[str, str]:
        """A Flink that the page may change, and that runs a job in the process that submits it."""
        home, folder = Path(os.environ["FLINK_HOME"]), self.new_folder()
        (folder / "bin").symlink_to(home / "bin")
        cluster = Cluster(home, [], folder, {"execution.target": "local"})
        return {**cluster.environment(), "FLINK_HOME": str(folder)}

    def local_address(self, address: re.Match[str]) -> str:
        if bus := address["bus"]:
            if bus not in self.buses:
                kinds = {kind.scheme: kind for kind in (Nats, Mosquitto, Kafka)}
                self.buses[bus] = self.enter_context(kinds[bus](self.new_folder())).url
            return self.buses[bus]
        port = self.ports.setdefault(address["port"], free_port())
        return f"{address['tcp'] or ''}127.0.0.1:{port}"

    def run(self, *command: str | Path, folder: Path | None = None) -> str:
        """Gives all that it printed. What it left in the background ends with it."""
        with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
            process = subprocess.Popen(
                command,
                cwd=folder or self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            with suppress(subprocess.TimeoutExpired):
                process.wait(PATIENCE)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            output.seek(0)
            printed = output.read()
        if process.wait() != 0:
            raise Fault(f"{Path(command[0]).name} ended with {process.returncode}:\n{printed}")
        return printed
