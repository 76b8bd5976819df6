-- A day's one result has a step and an input for every meter and hour.
CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');

WITH hourly AS (
  SELECT meter, window_time, sum(wh) AS wh FROM TUMBLE(readings, ts, INTERVAL '1 hour')
  GROUP BY meter, window_time
)
SELECT window_start AS day, sum(wh) AS total FROM TUMBLE(hourly, window_time, INTERVAL '1 day')
GROUP BY window_start;
