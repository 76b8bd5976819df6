CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');

SELECT meter, sum(wh) AS wh
FROM HOP(readings, ts, INTERVAL '10 seconds', INTERVAL '30 seconds')
GROUP BY meter, window_start;
