"""The data and the queries, and what each workload may cost."""

from dataclasses import dataclass, replace
from pathlib import Path

SUITE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Data:
    """A simulated stream; programs/simulation.hpp and simulations/ describe the shapes."""

    shape: str
    keys: int
    length: int

    def scaled(self, scale: float) -> "Data":
        return replace(self, keys=max(10, round(self.keys * scale)))

    @property
    def is_made_in_sql(self) -> bool:
        return (SUITE / "simulations" / f"{self.shape}.sql").exists()

    @property
    def rows(self) -> int:
        keys = self.keys
        if self.is_made_in_sql:
            return keys * self.length
        per_step = {"road": keys * 2, "bursts": keys // 5 * 60, "ticks": keys, "shuffled": keys}
        return per_step.get(self.shape, keys * 24) * self.length

    @property
    def table(self) -> str:
        if self.shape in ("trades", "quotes"):
            return self.shape
        return {"grid": "readings", "messages": "readings", "road": "reports"}.get(
            self.shape, "events"
        )

    @property
    def suffix(self) -> str:
        return ".jsonl" if self.shape == "messages" else ".csv"


@dataclass(frozen=True)
class Workload:
    name: str
    data: Data
    joined: tuple[Data, ...] = ()  # its other tables
    flags: tuple[str, ...] = ()  # that `headwater run` needs for it

    @property
    def tables(self) -> tuple[Data, ...]:
        return self.data, *self.joined

    @property
    def query(self) -> Path:
        return SUITE / "queries" / f"{self.name}.sql"


@dataclass(frozen=True)
class Budget:
    off_over_floor: float
    on_over_off: float
    on_modes: tuple[str, ...] = ("backward", "forward")  # "on" is the worst of these
    journal_bytes_a_row: float | None = None
    peak_megabytes: float | None = None


GRID = Data("grid", 10_000, 40)
BLACKOUTS = Workload("blackouts", GRID)
ACCIDENTS = Workload("accidents", Data("road", 50_000, 100))
ANOMALIES = Workload("anomalies", GRID)
BLACKOUTS_JSON = Workload("blackouts_json", Data("messages", 10_000, 10))
DAILY = Workload("daily", GRID)
SESSIONS = Workload("sessions", Data("bursts", 10_000, 20))

WORKLOADS = {
    BLACKOUTS: Budget(1.0, 1.15, peak_megabytes=30),
    ACCIDENTS: Budget(1.5, 1.15),
    ANOMALIES: Budget(2.0, 1.15),
    BLACKOUTS_JSON: Budget(5.0, 1.15),
    DAILY: Budget(1.4, 1.5, ("forward",), journal_bytes_a_row=6),
    SESSIONS: Budget(6.0, 1.5, ("forward",), journal_bytes_a_row=25),
}
