-- Every kind of operator and aggregate. A checkpoint fits only this very text.
CREATE TABLE t (ts TIMESTAMP, k TEXT, n BIGINT, x DOUBLE PRECISION, b BOOLEAN, raw BYTEA)
  WITH (event_time = 'ts', lateness = '3 seconds');
CREATE TABLE names (k TEXT, name TEXT);

CREATE VIEW hopped AS
SELECT k, count(*) AS all_rows, count(n) AS known, count(DISTINCT n) AS kinds,
  sum(n) AS total, sum(x) AS real_total, sum(n) FILTER (WHERE b) AS chosen,
  avg(n) AS mean, avg(x) AS real_mean, round(stddev(x) * 1000) AS spread,
  round(var_pop(n) * 1000) AS variance, min(n) AS least, max(x) AS most, max(k) AS last_key,
  min(raw) AS least_raw, max(ts) AS latest, bool_and(b) AS always, bool_or(b) AS ever,
  first(n) AS first_n, last(k) AS last_k, middle(n) AS middle
FROM HOP(t, ts, INTERVAL '10 seconds', INTERVAL '30 seconds') GROUP BY k, window_start;

CREATE MATERIALIZED VIEW tumbled AS
SELECT window_time AS ts, k, sum(n) AS total
FROM TUMBLE(t, ts, INTERVAL '20 seconds') GROUP BY k, window_time;

CREATE VIEW sessions AS
SELECT k, window_start, count(*) AS all_rows, sum(DISTINCT n) AS kinds
FROM SESSION(t, ts, INTERVAL '7 seconds') GROUP BY k, window_start;

CREATE VIEW steps AS SELECT k, n - lag(n) OVER (PARTITION BY k ORDER BY ts) AS step FROM t;

CREATE VIEW followed AS
SELECT tumbled.k, total, t.n FROM tumbled LEFT JOIN t
  ON t.k = tumbled.k AND t.ts BETWEEN tumbled.ts AND tumbled.ts + INTERVAL '4 seconds';

CREATE VIEW named AS
SELECT name, 10 / n AS share FROM t JOIN names USING (k) WHERE b
UNION ALL SELECT k, n FROM t WHERE n > 5;

CREATE VIEW spread AS
SELECT k, median(n) AS middle_n, percentile_disc(0.9) WITHIN GROUP (ORDER BY n) AS high,
  arg_max(x, n) AS x_of_most, string_agg(k, ',') AS keys, sum(n::DECIMAL(10, 2)) AS money
FROM CUMULATE(t, ts, INTERVAL '10 seconds', INTERVAL '30 seconds') GROUP BY k, window_start, window_end;

CREATE VIEW ranked AS
SELECT k, n FROM TUMBLE(t, ts, INTERVAL '20 seconds')
QUALIFY rank() OVER (PARTITION BY window_start ORDER BY x DESC) <= 2;

CREATE VIEW moving AS
SELECT k, sum(n) OVER (PARTITION BY k ORDER BY ts ROWS 3 PRECEDING) AS recent,
  lag(n, 2) OVER (PARTITION BY k ORDER BY ts) AS earlier
FROM t;

CREATE VIEW rises AS
SELECT * FROM t MATCH_RECOGNIZE (
  PARTITION BY k ORDER BY ts MEASURES count(low.*) AS lows
  PATTERN (low+ high) WITHIN INTERVAL '30 seconds'
  DEFINE low AS n < 5, high AS n >= 5
);

CREATE VIEW priced AS
SELECT t.k, n, total FROM t ASOF JOIN tumbled ON t.k = tumbled.k AND t.ts >= tumbled.ts;

CREATE VIEW alone AS
SELECT k, total FROM tumbled WHERE NOT EXISTS (
  SELECT 1 FROM t
  WHERE t.k = tumbled.k AND t.ts BETWEEN tumbled.ts AND tumbled.ts + INTERVAL '2 seconds');
