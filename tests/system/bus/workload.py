"""Queries and their rows."""

import json

HOUR, DAY = 3600, 86400
TABLE = "CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts'{});"
ECHO = TABLE.format("") + "CREATE VIEW echo AS SELECT meter, wh FROM readings;"
BLACKOUTS = (
    TABLE.format("")
    + """
    CREATE VIEW idle AS
      SELECT meter, window_time FROM TUMBLE(readings, ts, INTERVAL '1 day')
      GROUP BY meter, window_time HAVING sum(wh) = 0;
    CREATE VIEW blackouts AS
      SELECT window_start AS day, count(*) AS meters FROM TUMBLE(idle, window_time, INTERVAL '1 day')
      GROUP BY window_start HAVING count(*) > 7;
    """
)


def readings(days):
    """Twelve meters. On odd days, nine of them use nothing."""
    return [
        {"ts": ts, "meter": meter, "wh": 0 if ts // DAY % 2 and meter < 9 else 5}
        for ts in range(0, days * DAY, 6 * HOUR)
        for meter in range(12)
    ]


def counting(start, stop):
    return [{"ts": n, "meter": n, "wh": 1} for n in range(start, stop)]


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)
