SELECT concat_ws(',', symbol, ts // 1000, shares, place) AS cells
FROM (
  SELECT *, row_number() OVER (PARTITION BY ts // 600000, symbol ORDER BY shares DESC, ts) AS place
  FROM inputs QUALIFY place <= 3
)
