"""The data and the queries."""

from dataclasses import dataclass, replace
from pathlib import Path

SUITE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Data:
    """A simulated stream; programs/simulation.hpp describes the shapes."""

    shape: str
    keys: int
    length: int

    def scaled(self, scale: float) -> "Data":
        return replace(self, keys=max(10, round(self.keys * scale)))

    @property
    def rows(self) -> int:
        per_step = {"road": self.keys * 2, "events": self.keys // 5}
        return per_step.get(self.shape, self.keys * 24) * self.length

    @property
    def table(self) -> str:
        return {"road": "reports", "events": "events"}.get(self.shape, "readings")


@dataclass(frozen=True)
class Workload:
    name: str
    data: Data

    @property
    def query(self) -> Path:
        return SUITE / "queries" / f"{self.name}.sql"


GRID = Data("grid", 10_000, 40)
BLACKOUTS = Workload("blackouts", GRID)
ACCIDENTS = Workload("accidents", Data("road", 50_000, 100))
ANOMALIES = Workload("anomalies", GRID)
WORKLOADS = [
    BLACKOUTS,
    ACCIDENTS,
    ANOMALIES,
    Workload("daily", GRID),
    Workload("sessions", Data("events", 10_000, 1200)),
    Workload("blackouts_text", Data("named", 10_000, 40)),
]
