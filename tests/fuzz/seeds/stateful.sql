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
