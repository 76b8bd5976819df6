-- A quote every four milliseconds, which drifts as the trades do.
SELECT 1704067200000 + 4 * n AS ts, symbol,
  10050 + 10 * symbol + abs(4 * n // 10000 % 400 - 200) + draw(n, 5, 50) AS ask
FROM (SELECT n, draw(n, 4, 1000) AS symbol FROM numbers)
