WITH standing AS (
  SELECT (ts // 30 + ahead) * 30 AS window_end, vid, min(pos) AS place, list(id) AS ids
  FROM inputs, range(1, 5) AS hops(ahead)
  WHERE type = 0 AND speed = 0
  GROUP BY window_end, vid HAVING count(*) = 4 AND count(DISTINCT pos) = 1
)
SELECT concat_ws(',', place, window_end, count(DISTINCT vid)) AS cells, flatten(list(ids)) AS ids
FROM standing GROUP BY place, window_end HAVING count(DISTINCT vid) > 1
