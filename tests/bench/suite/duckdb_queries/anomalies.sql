-- The late reading is among its day's, so the day's list is the whole lineage.
WITH days AS (
  SELECT meter, ts // 86400 AS day, sum(wh) AS total, list(id) AS ids FROM inputs GROUP BY meter, day
)
SELECT concat_ws(',', days.meter, total, late.wh) AS cells, ids
FROM days JOIN inputs late ON late.meter = days.meter AND late.ts // 86400 = days.day
WHERE late.ts % 86400 >= 23 * 3600 AND 2 * late.wh > total
