-- Meters report hourly, so no session ever ends.
CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');

SELECT meter, window_start, sum(wh) AS total FROM SESSION(readings, ts, INTERVAL '2 hours')
GROUP BY meter, window_start;
