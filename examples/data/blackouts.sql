-- The query that the manual's examples run on readings.csv, which is made up.
CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');

-- Meters that drew nothing for an hour.
CREATE VIEW idle AS
  SELECT meter, window_time
  FROM TUMBLE(readings, ts, INTERVAL '1 hour')
  GROUP BY meter, window_time
  HAVING sum(wh) = 0;

-- Hours in which several did.
CREATE VIEW blackouts AS
  SELECT window_start AS hour, count(*) AS meters
  FROM TUMBLE(idle, window_time, INTERVAL '1 hour')
  GROUP BY window_start
  HAVING count(*) > 1;
