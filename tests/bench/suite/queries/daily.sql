-- Each meter's total for each day, so that every input causes a result.
CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');

SELECT meter, window_start AS day, sum(wh) AS total FROM TUMBLE(readings, ts, INTERVAL '1 day')
GROUP BY meter, window_start;
