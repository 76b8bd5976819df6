-- Each row lies in 100 windows, and so does each fault.
CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');

SELECT meter, window_end, sum(wh) AS total
FROM HOP(readings, ts, INTERVAL '60 minutes', INTERVAL '100 hours')
GROUP BY meter, window_end HAVING max(wh) >= 5000;
