-- Trades far above the quote that stood at the time.
CREATE TABLE trades (ts TIMESTAMP, symbol BIGINT, price BIGINT, shares BIGINT)
WITH (event_time = 'ts', time_unit = 'ms');
CREATE TABLE quotes (ts TIMESTAMP, symbol BIGINT, ask BIGINT)
WITH (event_time = 'ts', time_unit = 'ms');

SELECT t.symbol, t.ts, t.price, q.ask
FROM trades t ASOF JOIN quotes q ON t.symbol = q.symbol AND t.ts >= q.ts
WHERE t.price > q.ask + 1000;
