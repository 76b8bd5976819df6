"""The values that expressions are tried on, as text that both engines read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    """A type, or the part of one that some argument is limited to."""

    sql_type: str
    values: tuple[str, ...]
    is_column: bool = True


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split("|"))


# None is in an hour that a clock change repeats or skips, where Headwater takes the earliest instant.
TIME_TEXTS = words(
    "2024-03-31|2024-03-31 01:59:59.5|2024-03-31 03:00|2024-10-27T12:30:00|1969-12-31 23:59:59|"
    "2024-02-29 13:45:30+05:30|2021-01-03T00:00:00Z|2024-07-01 00:00:00-08| 2024-12-31 23:59 |"
    "2024-06-01 10:00:00 UTC"
)
INTERVAL_TEXTS = words(
    "36 hours|1 day|1.5 days|1 day -30 minutes|-2 days 03:04:05|1:30|1:30.5|-0:07.25|100:00:01.5|"
    "90 minutes|1.5 weeks|250 ms|0 seconds|1 day 36 hours|-86401 seconds|2 hours 3 us"
)

KINDS = {
    "int": Kind(
        "bigint",
        words(
            "0|1|-1|2|3|-7|10|64|255|1000003|4294967296|9007199254740993|9223372036854775807|"
            "-9223372036854775808"
        ),
    ),
    "real": Kind(
        "float8",
        words(
            "0|-0|1|-1|0.5|-0.5|1.5|2.5|-2.5|0.1|3|1.005|0.29|123456.789|0.0001|0.00001|1e15|"
            "123456789012345680|9.3e18|1e300|-1e300|1e-300|Infinity|-Infinity|NaN"
        ),
    ),
    "text": Kind(
        "text",
        words(
            "|a|A|b|ab|abc123|a,b,,c|,| a b |Zoë ß|ÄÖİ|日本語|1|-12| 42 |+7|1.5|.5|1e3|1e400|"
            "inf|NaN|t|tru|of|o|YES|0|50%|a_b|it's"
        ),
    ),
    "bool": Kind("boolean", words("true|false")),
    "bytes": Kind("bytea", words(r"\x|\x00|\x41|\x41ff|\x6162|\xc3")),
    "time": Kind(
        "timestamptz",
        words(
            "1970-01-01T00:00:00Z|1969-12-31T23:59:59.999999Z|2000-02-29T12:00:00Z|"
            "2021-01-03T23:30:00Z|2024-02-29T13:45:30.25Z|2024-03-10T07:00:00Z|"
            "2024-03-31T00:59:59Z|2024-03-31T01:00:00Z|2024-10-27T00:30:00Z|2024-10-27T01:30:00Z|"
            "2024-12-30T18:30:00Z|2024-12-31T23:59:59.5Z"
        ),
    ),
    "interval": Kind("interval", INTERVAL_TEXTS, is_column=False),
    # PostgreSQL takes 32 bits for positions and counts.
    "small": Kind("int", words("0|1|2|3|5|9|-1|-2|-9|63|64")),
    # Products with these are exact, so the two engines need not round alike.
    "factor": Kind("float8", words("0|1|2|-2|0.5|4|-0.25")),
    "seconds": Kind("float8", words("0|-1|0.25|-0.5|86400|1709214330.125|NaN")),
    "plain": Kind("float8", words("0|2.5|-2.5|1.005|0.29|8|1250|123456.789|-0.045|2|1|-1")),
    "pattern": Kind("text", words(r"|%|_|a|a%|%b%|_b|A_|%ë%|\%|a\_b|50!%|!!|%%_|日_語|\\")),
    "time_text": Kind("text", (*TIME_TEXTS, "2023-02-29", "2024-13-01", "soon")),
    "interval_text": Kind("text", (*INTERVAL_TEXTS, "1 parsec", "")),
    "bytes_text": Kind("text", words(r"|ab|é|\x41FF|\x41 ff|\x4|\xzz|a\\b|\101\000|\377a")),
}

ZONES = words("UTC|Europe/Berlin|America/New_York|Asia/Kolkata|Australia/Lord_Howe")
FIXED_FIELDS = "microseconds|milliseconds|second|minute|hour|day"
TRUNCATED_FIELDS = FIXED_FIELDS + "|week|month|quarter|year"

# These are put into the SQL as they are, so the quoted ones get their type from the context.
WORDS = {
    "comparison": words("=|<>|<|<=|>|>="),
    "not": ("", "NOT"),
    "truth": words("TRUE|FALSE|UNKNOWN"),
    "side": words("LEADING|TRAILING|BOTH"),
    "zone": tuple(f"'{zone}'" for zone in ZONES),
    "truncated_field": words(TRUNCATED_FIELDS),
    "time_field": words(TRUNCATED_FIELDS + "|dow|isodow|doy|isoyear|epoch"),
    "interval_field": words(FIXED_FIELDS + "|hour|day|epoch"),
    "quoted_time": tuple(f"'{text}'" for text in TIME_TEXTS),
    "quoted_interval": tuple(f"'{text}'" for text in INTERVAL_TEXTS),
    "quoted_digits": words("'1'|'2'|'12'|'0'|'-1'"),
    "step": words("'15 minutes'|'1 day'|'7 seconds'|'36 hours'"),
    "unit": words("DAY|HOUR|MINUTE|SECOND"),
}
