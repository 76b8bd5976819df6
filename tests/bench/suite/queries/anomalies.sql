-- Readings in a day's last hour that make up over half of that day's total.
CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');

WITH days AS (
  SELECT window_time, meter, sum(wh) AS total FROM TUMBLE(readings, ts, INTERVAL '1 day')
  GROUP BY window_time, meter
)
SELECT days.meter, days.total, late.wh
FROM days JOIN readings late ON late.meter = days.meter
  AND late.ts BETWEEN days.window_time - INTERVAL '1 hour' AND days.window_time
WHERE 2 * late.wh > days.total;
