-- Every row has the same key, and they come in any order.
CREATE TABLE events (ts TIMESTAMP, device BIGINT)
WITH (event_time = 'ts', time_unit = 'ms', lateness = '1 day');

SELECT a.ts AS first, b.ts AS second
FROM events a JOIN events b
  ON a.device = b.device AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '2 milliseconds';
