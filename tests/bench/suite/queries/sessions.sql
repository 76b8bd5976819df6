-- Bursts of a device's rows, which arrive out of order.
CREATE TABLE events (ts TIMESTAMP, device TEXT, level BIGINT)
WITH (event_time = 'ts', lateness = '20 seconds');

SELECT device, window_start, window_end, count(*) AS size, count(level) AS levels, max(level) AS peak
FROM SESSION(events, ts, INTERVAL '8 seconds')
GROUP BY device, window_start, window_end HAVING count(*) > 1;
