-- A trade each millisecond in one of 1,000 symbols. Prices drift, and one in 1,000 is far off.
SELECT 1704067200000 + n AS ts, symbol,
  10000 + 10 * symbol + abs(n // 10000 % 400 - 200) + draw(n, 1, 50)
    + if(draw(n, 2, 1000) = 0, 2000, 0) AS price,
  1 + draw(n, 3, 1000) AS shares
FROM (SELECT n, draw(n, 0, 1000) AS symbol FROM numbers)
