SELECT n + 1, n - 2, n * 3, n / -1, n % 0, -n, n ^ 2, n & 5, n | 6, n # 7, ~n, n << 63, n >> 64 FROM t
SELECT x + 0.5, x * 1e308, x / n, 9223372036854775807 - n, -9223372036854775808 / n FROM t WHERE NOT b OR x <> 2 AND n >= 0
SELECT abs(n), sign(x), mod(n, 3), ceil(x), floor(x), round(x, 2), trunc(x), round(n, -2) AS r FROM t
SELECT sqrt(x), cbrt(x), power(x, n), exp(x), ln(x), log(2, x), log10(x), pi(), sin(x), acos(x), atan2(x, n), degrees(x) FROM t
SELECT k || n, concat(k, x, b), concat_ws(',', k, ts, raw), length(k), octet_length(raw), lower(k), upper(k) FROM t
SELECT substring(k FROM 2 FOR 3), substr(k, n), left(k, -1), right(k, n), position('a' IN k), strpos(k, ''), starts_with(k, 'a') FROM t
SELECT trim(BOTH 'a' FROM k), ltrim(k), rtrim(k, 'é'), lpad(k, 5, 'xy'), rpad(k, 2), replace(k, 'a', 'bb'), split_part(k, '-', 2) FROM t
SELECT k LIKE 'a%', k NOT ILIKE '_!%%' ESCAPE '!', k LIKE k, n IN (1, 2, NULL), x NOT BETWEEN SYMMETRIC 1 AND n FROM t
SELECT CASE WHEN b THEN n WHEN x < 0 THEN 1 / n ELSE NULL END AS c, CASE k WHEN 'a' THEN 1.5 END AS d FROM t
SELECT coalesce(n, x, 0), nullif(k, ''), greatest(n, 1), least(ts, TIMESTAMP '9999-12-31 23:59:59'), b IS NOT TRUE, n IS DISTINCT FROM x, raw IS NULL FROM t
SELECT k::bigint AS a, CAST(x AS INT) AS c, n::text AS d, k::timestamp AS e, k::double AS f, k::boolean AS g, k::bytea AS h, x::numeric AS i FROM t
SELECT ts + INTERVAL '1 hour 30 minutes', ts - INTERVAL '90' MINUTE * n, extract(epoch FROM (ts - TIMESTAMP '0001-01-01') / x), ts + INTERVAL '01:30:00' FROM t
SELECT extract(dow FROM ts), date_part('week', ts), date_trunc('month', ts, 'Europe/Berlin'), date_bin(INTERVAL '1 week', ts, TIMESTAMP '2001-01-01') FROM t
SELECT to_timestamp(x), extract(hour FROM ts AT TIME ZONE 'Australia/Lord_Howe'), date_trunc('day', to_timestamp(n)), half(n) FROM t
SELECT s.*, names.name FROM (SELECT ts, k AS "Key", E'\t' AS tab, $$x$$ AS quoted FROM t) AS s LEFT JOIN names ON names.k = s."Key" /* why */ -- not
SELECT a.n, c.x FROM TUMBLE(t, ts, INTERVAL '1 minute') a JOIN TUMBLE((SELECT * FROM t WHERE b), ts, INTERVAL '1 minute') c ON a.window_end = c.window_end
SELECT DISTINCT k, rank() OVER (), (SELECT 1), ARRAY[1] FROM t FULL JOIN names USING (k) GROUP BY ROLLUP (1) ORDER BY k DESC LIMIT 1
CREATE TABLE u (at TIMESTAMPTZ NOT NULL, seen DATETIME, v VARCHAR(20)) WITH (event_time = 'at', max_future = 'off', idle_timeout = '1 minute', time_unit = 'ms', time_format = '%F', time_zone = 'UTC', null_text = '-'); CREATE VIEW w (a, c) AS SELECT seen - INTERVAL '36500 days', v FROM u
SELECT k ~ '^a+$', k !~* k, regexp_replace(k, '(.)', '\1\&', 'g'), regexp_count(k, 'a*', n), regexp_instr(k, '\d', 1, 2), regexp_extract(k, '(a)|b', 1), (regexp_match(k, '(.)(.)?'))[2] FROM t
SELECT to_char(ts, 'FMDay DD Mon IYYY "w"IW HH12:MI:SS.US AM OF'), to_timestamp(k, 'YYYY-MM-DD HH24:MI'), ts - n * INTERVAL '1 year 2 months' FROM t
SELECT n::DECIMAL(38, 2) * 1.19, round(x::DECIMAL(9, 4) / 3, 2), n::DECIMAL(38) % 0.7, n::DECIMAL(38) = TRY_CAST(k AS DECIMAL(38, 30)) FROM t
SELECT j -> 'a' ->> -1, j #>> '{a,0}', j ? k, json_typeof(j), (j -> 'a')::BIGINT[], (j::ROW(a TEXT[])).a[n] FROM (SELECT k, n, ('{"a": [1, ' || k || ']}')::json AS j FROM t) AS made WHERE k IS JSON
SELECT part, place, e FROM t, UNNEST(regexp_split_to_array(k, '')) WITH ORDINALITY AS u (part, place) LEFT JOIN json_array_elements_text(('[' || n || ']')::json) AS e ON true
CREATE TABLE g (given TIMESTAMP, d DECIMAL(6, 2), r ROW(a BIGINT, j JSON), twice DECIMAL(7, 2) GENERATED ALWAYS AS (d * 2) STORED) WITH (event_time = 'given'); SELECT twice, r.a, r.j -> 0 FROM g
