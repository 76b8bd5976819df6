-- Rows that nothing follows for 30 seconds. Every row but the last has thousands of matches.
CREATE TABLE events (ts TIMESTAMP, device BIGINT) WITH (event_time = 'ts', time_unit = 'ms');

SELECT a.device, a.ts AS last_seen
FROM events a LEFT JOIN events b
  ON a.device = b.device AND b.ts > a.ts AND b.ts <= a.ts + INTERVAL '30 seconds'
WHERE b.ts IS NULL;
