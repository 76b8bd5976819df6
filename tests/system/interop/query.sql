-- A blackout is a day on which more than seven meters used nothing.
CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');

CREATE VIEW idle AS
  SELECT meter, window_time
  FROM TUMBLE(readings, ts, INTERVAL '1 day')
  GROUP BY meter, window_time
  HAVING sum(wh) = 0;

CREATE VIEW blackouts AS
  SELECT window_start AS day, count(*) AS meters
  FROM TUMBLE(idle, window_time, INTERVAL '1 day')
  GROUP BY window_start
  HAVING count(*) > 7;
