SELECT concat_ws(',', meter, day, sum(wh)) AS cells, list(id) AS ids
FROM (SELECT *, ts // 86400 * 86400 AS day FROM inputs) GROUP BY meter, day
