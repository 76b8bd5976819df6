WITH unused AS (
  SELECT ts // 86400 * 86400 AS day, list(id) AS ids FROM inputs GROUP BY day, meter HAVING sum(wh) = 0
)
SELECT concat_ws(',', day, count(*)) AS cells, flatten(list(ids)) AS ids
FROM unused GROUP BY day HAVING count(*) > 7
