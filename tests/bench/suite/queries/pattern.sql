-- Three small trades or more in a row, and then a large one.
CREATE TABLE trades (ts TIMESTAMP, symbol BIGINT, price BIGINT, shares BIGINT)
WITH (event_time = 'ts', time_unit = 'ms');

SELECT symbol, began, probes, shares FROM trades MATCH_RECOGNIZE (
  PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(small.ts) AS began, count(small.shares) AS probes, large.shares AS shares
  AFTER MATCH SKIP PAST LAST ROW
  PATTERN (small{3,} large) WITHIN INTERVAL '10 minutes'
  DEFINE small AS small.shares <= 200, large AS large.shares > 900
);
