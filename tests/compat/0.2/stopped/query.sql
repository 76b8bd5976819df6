CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, kwh DECIMAL(6, 3)) WITH (event_time = 'ts');

CREATE VIEW totals AS
  SELECT meter, sum(kwh) AS kwh
  FROM HOP(readings, ts, INTERVAL '10 seconds', INTERVAL '30 seconds')
  GROUP BY meter, window_start HAVING sum(kwh) > 0.2;
