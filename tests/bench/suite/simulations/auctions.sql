-- An auction site at 10,000 events a second, in Nexmark's proportions: of every 50 events, one is a
-- sign-up, three are listings and the rest are bids. One event in ten is up to 3 seconds late. Half
-- of the bids go to the lot that is in fashion, and the others to the latest 100.
SELECT kind, 1704067200000 + n // 10 - if(draw(n, 0, 10) = 0, draw(n, 1, 3000), 0) AS millis,
  if(kind = 0, people, greatest(0, people - draw(n, 2, 1000))) AS person,
  CASE
    WHEN kind = 1 THEN lots + n % 50 - 3
    WHEN kind = 2 AND draw(n, 3, 2) = 0 THEN lots // 100 * 100
    WHEN kind = 2 THEN greatest(0, lots - draw(n, 4, 100))
  END AS lot,
  if(kind = 0, NULL, 100 + draw(n, 5, 10000) * draw(n, 6, 10000)) AS price,
  ['person-', 'item-', 'channel-'][kind + 1] || draw(n, 7, if(kind = 2, 100, 100000)) AS label
FROM (
  SELECT n, n // 50 AS people, n // 50 * 3 + 2 AS lots,
    CASE WHEN n % 50 = 0 THEN 0 WHEN n % 50 <= 3 THEN 1 ELSE 2 END AS kind
  FROM numbers
)
