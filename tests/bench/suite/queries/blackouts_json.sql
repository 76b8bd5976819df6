-- Blackouts, where meters have names.
CREATE TABLE readings (ts TIMESTAMP, meter TEXT, wh BIGINT) WITH (event_time = 'ts');

WITH unused AS (
  SELECT window_time, meter FROM TUMBLE(readings, ts, INTERVAL '1 day')
  GROUP BY window_time, meter HAVING sum(wh) = 0
)
SELECT window_start AS day, count(*) AS meters FROM TUMBLE(unused, window_time, INTERVAL '1 day')
GROUP BY window_start HAVING count(*) > 7;
