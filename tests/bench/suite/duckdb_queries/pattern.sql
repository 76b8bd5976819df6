-- A run is the small trades up to the next that is not small. None lasts for ten minutes.
WITH numbered AS (
  SELECT *, count(*) FILTER (shares > 200) OVER (
    PARTITION BY symbol ORDER BY ts ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
  ) AS run
  FROM inputs
)
SELECT concat_ws(',', symbol, min(ts) // 1000, count(*) - 1, max(shares)) AS cells
FROM numbered GROUP BY symbol, run HAVING count(*) > 3 AND max(shares) > 900
