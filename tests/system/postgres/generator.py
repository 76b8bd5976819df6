"""Makes random rows, and random expressions over them in the spelling of each engine."""

import random
import re
from dataclasses import dataclass

from forms import FORMS, INEXACT_FORMS
from values import KINDS, WORDS

PLACEHOLDER = re.compile(r"\{(\w+)\}")
COLUMNS = {f"{name}_{i}": kind for name, kind in KINDS.items() if kind.is_column for i in (1, 2)}

Row = dict[str, str | None]


@dataclass(frozen=True)
class Expression:
    headwater: str
    postgres: str
    is_exact: bool = True


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def row(self) -> Row:
        return {
            name: None if self.random.random() < 0.08 else self.random.choice(kind.values)
            for name, kind in COLUMNS.items()
        }

    def expressions(self) -> list[Expression]:
        """One with each form on top, other than those of an INTERVAL, which cannot be output."""
        tops = [form for kind, forms in FORMS.items() if kind != "interval" for form in forms]
        tops += ["extract(hour FROM {interval})", "extract(day FROM {interval})"] * 10
        exact = [self.fill(form, self.random.randrange(4)) for form in tops]
        inexact = [self.fill(form, 0) for form in INEXACT_FORMS]
        return exact + [Expression(one.headwater, one.postgres, False) for one in inexact]

    def fill(self, form: str, depth: int) -> Expression:
        ours, _, theirs = form.partition(" => ")
        parts = [self.part(name, depth) for name in PLACEHOLDER.findall(ours)]
        template = PLACEHOLDER.sub("{}", ours)
        return Expression(
            "(" + template.format(*(part.headwater for part in parts)) + ")",
            "(" + (theirs or template).format(*(part.postgres for part in parts)) + ")",
        )

    def part(self, name: str, depth: int) -> Expression:
        if name in WORDS:
            word = self.random.choice(WORDS[name])
            return Expression(word, word)
        if name in FORMS and depth > 0 and self.random.random() < 0.7:
            return self.fill(self.random.choice(FORMS[name]), depth - 1)
        kind_name = name.removesuffix("_leaf").removesuffix("_column")
        kind = KINDS[kind_name]
        if name.endswith("_column") or (kind.is_column and self.random.random() < 0.7):
            column = f"{kind_name}_{self.random.randint(1, 2)}"
            return Expression(column, column)
        literal = f"{quoted(self.random.choice(kind.values))}::{kind.sql_type}"
        # As a subquery, so that PostgreSQL does not compute branches that no row reaches.
        return Expression(f"({literal})", f"(SELECT {literal})")
