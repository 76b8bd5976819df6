-- No key recurs, so lag holds every row.
CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');

WITH keyed AS (SELECT ts, wh, ts::TEXT || meter::TEXT AS key FROM readings)
SELECT ts, lag(wh) OVER (PARTITION BY key ORDER BY ts) AS previous FROM keyed;
