SELECT k, count(*) AS c, count(n), sum(n) AS s, sum(x), avg(n) AS a, avg(x), stddev(x), var_pop(n) FROM HOP(t, ts, INTERVAL '2 seconds', INTERVAL '9 seconds') GROUP BY k, window_start
SELECT min(n), max(x), max(k) AS mk, min(raw) AS mr, max(ts) AS mt, bool_and(b), bool_or(b), first(n), last(k) FROM TUMBLE(t, ts, INTERVAL '20 seconds') GROUP BY b, x, window_end
SELECT count(DISTINCT k), sum(n) FILTER (WHERE b), middle(n) FROM HOP(t, ts, INTERVAL '1 second', INTERVAL '30 seconds') GROUP BY window_time HAVING count(*) > 11
SELECT window_start, count(*) FROM HOP(t, ts, INTERVAL '12 hours', INTERVAL '1 day', time_zone => 'Europe/Berlin') GROUP BY raw, window_start
SELECT k, window_start, count(*), sum(DISTINCT n), first(k) FROM SESSION(t, ts, INTERVAL '7 seconds') GROUP BY k, window_start
SELECT k, n - lag(n) OVER w AS step, lag(raw, 1, '\x01') OVER w AS before FROM t WINDOW w AS (PARTITION BY k ORDER BY ts)
SELECT a.k, c.n FROM t a LEFT JOIN t c ON a.k = c.k AND c.ts > a.ts AND c.ts <= a.ts + INTERVAL '8 seconds'
SELECT name, 10 / n AS share FROM t JOIN names USING (k) WHERE b UNION ALL SELECT k, n FROM t WHERE n > 5
WITH w AS (SELECT window_time AS ts, k, max(n) AS top FROM TUMBLE(t, ts, INTERVAL '4 seconds') GROUP BY k, window_time) SELECT count(*), min(top) FROM HOP(w, ts, INTERVAL '5 seconds', INTERVAL '15 seconds') GROUP BY window_start
CREATE MATERIALIZED VIEW v AS SELECT window_time AS ts, count(*) AS c FROM TUMBLE(t, ts, INTERVAL '3 seconds') GROUP BY window_time; SELECT c, t.n FROM v, t WHERE t.ts - v.ts BETWEEN INTERVAL '0 seconds' AND INTERVAL '5 seconds'
SELECT lag(n) OVER (ORDER BY ts) AS a, lag(k) OVER (PARTITION BY k ORDER BY ts) AS c FROM (SELECT * FROM t UNION ALL SELECT * FROM t WHERE b) AS twice
SELECT k, n FROM TUMBLE(t, ts, INTERVAL '9 seconds', INTERVAL '2 seconds') QUALIFY rank() OVER (PARTITION BY window_end ORDER BY x DESC NULLS LAST) <= 2
SET state_ttl = '8 seconds'; SELECT row_number() OVER w, lag(n, 2) IGNORE NULLS OVER w, max(x) OVER (ORDER BY ts ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING), first_value(k) OVER (ORDER BY ts RANGE INTERVAL '5 seconds' PRECEDING) FROM t WINDOW w AS (PARTITION BY k ORDER BY ts)
SELECT percentile_cont(0.95) WITHIN GROUP (ORDER BY x), percentile_disc(0.5) WITHIN GROUP (ORDER BY k), median(n), arg_max(k, n), string_agg(k, '-' ORDER BY n), avg(n::DECIMAL(38, 2)) FROM CUMULATE(t, ts, INTERVAL '5 seconds', INTERVAL '20 seconds') GROUP BY window_end
SELECT * FROM t MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES FIRST(a.n) AS n, count(c.*) AS cs AFTER MATCH SKIP TO NEXT ROW PATTERN (a{1,3}? (c | d)+) WITHIN INTERVAL '20 seconds' DEFINE c AS n <> PREV(n), d AS sum(a.x) > 0)
SELECT a.k, c.n FROM t a ASOF LEFT JOIN t c ON a.k = c.k AND a.ts > c.ts
SELECT k FROM t a WHERE NOT EXISTS (SELECT 1 FROM t c WHERE c.k = a.k AND c.ts > a.ts AND c.ts <= a.ts + INTERVAL '6 seconds')
