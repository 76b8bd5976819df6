-- Each symbol's three largest trades in every ten minutes.
CREATE TABLE trades (ts TIMESTAMP, symbol BIGINT, price BIGINT, shares BIGINT)
WITH (event_time = 'ts', time_unit = 'ms');

SELECT symbol, ts, shares,
  row_number() OVER (PARTITION BY window_start, window_end, symbol ORDER BY shares DESC, ts) AS place
FROM TUMBLE(trades, ts, INTERVAL '10 minutes')
QUALIFY place <= 3;
