-- Trades far above the average of their symbol's last 100.
CREATE TABLE trades (ts TIMESTAMP, symbol BIGINT, price BIGINT, shares BIGINT)
WITH (event_time = 'ts', time_unit = 'ms');

SELECT symbol, ts, price FROM trades
QUALIFY price > 1000 + avg(price) OVER (PARTITION BY symbol ORDER BY ts ROWS 99 PRECEDING);
