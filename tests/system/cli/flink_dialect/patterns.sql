-- default_skip
SELECT * FROM sales MATCH_RECOGNIZE (
  PARTITION BY shop ORDER BY ts MEASURES A.id AS a, B.id AS b
  PATTERN (A B)
  DEFINE B AS B.price > A.price);

-- past_the_last_row
SELECT * FROM sales MATCH_RECOGNIZE (
  PARTITION BY shop ORDER BY ts MEASURES A.id AS a, B.id AS b
  ONE ROW PER MATCH AFTER MATCH SKIP PAST LAST ROW PATTERN (A B)
  DEFINE B AS B.price > A.price);

-- star
SELECT * FROM sales MATCH_RECOGNIZE (
  PARTITION BY shop ORDER BY ts MEASURES A.id AS a, COUNT(B.id) AS b, C.id AS c
  AFTER MATCH SKIP TO NEXT ROW PATTERN (A B* C)
  DEFINE A AS A.qty < 5, B AS B.qty < 6, C AS C.qty >= 6);

-- plus
SELECT * FROM sales MATCH_RECOGNIZE (
  PARTITION BY shop ORDER BY ts MEASURES A.id AS a, COUNT(B.id) AS b, C.id AS c
  AFTER MATCH SKIP TO NEXT ROW PATTERN (A B+ C)
  DEFINE A AS A.qty < 5, B AS B.qty < 6, C AS C.qty >= 6);

-- optional
SELECT * FROM sales MATCH_RECOGNIZE (
  PARTITION BY shop ORDER BY ts MEASURES A.id AS a, COUNT(B.id) AS b, C.id AS c
  AFTER MATCH SKIP TO NEXT ROW PATTERN (A B? C)
  DEFINE A AS A.qty < 5, B AS B.qty < 6, C AS C.qty >= 6);

-- exactly
SELECT * FROM sales MATCH_RECOGNIZE (
  PARTITION BY shop ORDER BY ts MEASURES A.id AS a, COUNT(B.id) AS b, C.id AS c
  AFTER MATCH SKIP TO NEXT ROW PATTERN (A B{2} C)
  DEFINE A AS A.qty < 5, B AS B.qty < 6, C AS C.qty >= 6);

-- at_least
SELECT * FROM sales MATCH_RECOGNIZE (
  PARTITION BY shop ORDER BY ts MEASURES A.id AS a, COUNT(B.id) AS b, C.id AS c
  AFTER MATCH SKIP TO NEXT ROW PATTERN (A B{2,} C)
  DEFINE A AS A.qty < 5, B AS B.qty < 6, C AS C.qty >= 6);

-- between
SELECT * FROM sales MATCH_RECOGNIZE (
  PARTITION BY shop ORDER BY ts MEASURES A.id AS a, COUNT(B.id) AS b, C.id AS c
  AFTER MATCH SKIP TO NEXT ROW PATTERN (A B{1,3} C)
  DEFINE A AS A.qty < 5, B AS B.qty < 6, C AS C.qty >= 6);

-- greedy_star_where_both_fit
SELECT * FROM sales MATCH_RECOGNIZE (
  ORDER BY ts MEASURES A.id AS a, COUNT(B.id) AS b, C.id AS c
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B* C)
  DEFINE A AS A.qty < 5, B AS B.qty > 0, C AS C.qty > 4);

-- greedy_plus_where_both_fit
SELECT * FROM sales MATCH_RECOGNIZE (
  ORDER BY ts MEASURES A.id AS a, COUNT(B.id) AS b, C.id AS c
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B+ C)
  DEFINE A AS A.qty < 5, B AS B.qty > 0, C AS C.qty > 4);

-- greedy_optional_where_both_fit
SELECT * FROM sales MATCH_RECOGNIZE (
  ORDER BY ts MEASURES A.id AS a, COUNT(B.id) AS b, C.id AS c
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B? C)
  DEFINE A AS A.qty < 5, B AS B.qty > 0, C AS C.qty > 4);

-- greedy_between_where_both_fit
SELECT * FROM sales MATCH_RECOGNIZE (
  ORDER BY ts MEASURES A.id AS a, COUNT(B.id) AS b, C.id AS c
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B{1,3} C)
  DEFINE A AS A.qty < 5, B AS B.qty > 0, C AS C.qty > 4);

-- reluctant_star_where_both_fit
SELECT * FROM sales MATCH_RECOGNIZE (
  ORDER BY ts MEASURES A.id AS a, COUNT(B.id) AS b, C.id AS c
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B*? C)
  DEFINE A AS A.qty < 5, B AS B.qty > 0, C AS C.qty > 4);

-- reluctant_plus_where_both_fit
SELECT * FROM sales MATCH_RECOGNIZE (
  ORDER BY ts MEASURES A.id AS a, COUNT(B.id) AS b, C.id AS c
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B+? C)
  DEFINE A AS A.qty < 5, B AS B.qty > 0, C AS C.qty > 4);

-- reluctant_between_where_both_fit
SELECT * FROM sales MATCH_RECOGNIZE (
  ORDER BY ts MEASURES A.id AS a, COUNT(B.id) AS b, C.id AS c
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B{1,3}? C)
  DEFINE A AS A.qty < 5, B AS B.qty > 0, C AS C.qty > 4);

-- reluctant_at_the_end
SELECT * FROM sales MATCH_RECOGNIZE (
  PARTITION BY shop ORDER BY ts MEASURES A.id AS a, LAST(B.id) AS b
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B+?)
  DEFINE A AS A.qty < 3, B AS B.qty >= 3);

-- loop_at_the_start
SELECT * FROM sales MATCH_RECOGNIZE (
  PARTITION BY shop ORDER BY ts MEASURES FIRST(A.id) AS a, LAST(A.id) AS z, B.id AS b
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A+ B)
  DEFINE A AS A.qty < 6, B AS B.qty >= 6);

-- within_3_seconds
SELECT * FROM sales MATCH_RECOGNIZE (
  ORDER BY ts MEASURES A.id AS a, C.id AS c, MATCH_ROWTIME() AS t
  AFTER MATCH SKIP TO NEXT ROW PATTERN (A B*? C) WITHIN INTERVAL '3' SECOND
  DEFINE C AS C.qty > A.qty);

-- within_5_seconds
SELECT * FROM sales MATCH_RECOGNIZE (
  ORDER BY ts MEASURES A.id AS a, C.id AS c, MATCH_ROWTIME() AS t
  AFTER MATCH SKIP TO NEXT ROW PATTERN (A B*? C) WITHIN INTERVAL '5' SECOND
  DEFINE C AS C.qty > A.qty);

-- falling_prices
SELECT * FROM sales MATCH_RECOGNIZE (
  PARTITION BY shop ORDER BY ts MEASURES A.id AS a, FIRST(B.id) AS f, FIRST(B.id, 1) AS f1,
    LAST(B.id, 1) AS l1, B.id AS l, C.id AS c
  AFTER MATCH SKIP TO LAST C PATTERN (A B+ C)
  DEFINE B AS (LAST(B.price, 1) IS NULL AND B.price < A.price) OR B.price < LAST(B.price, 1),
    C AS C.price > LAST(B.price));

-- aggregates
SELECT * FROM sales MATCH_RECOGNIZE (
  PARTITION BY shop ORDER BY ts MEASURES FIRST(A.id) AS a, COUNT(*) AS n, SUM(A.total) AS s,
    AVG(A.qty) AS q, MIN(price) AS lo, MAX(A.price) - B.price AS gap, LAST(id) AS l
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A+ B)
  DEFINE A AS SUM(A.price) < 25, B AS SUM(A.price) + B.price >= 25);

-- running_average
SELECT * FROM sales MATCH_RECOGNIZE (
  ORDER BY ts MEASURES FIRST(A.id) AS a, B.id AS b, AVG(A.price) AS p
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A+ B)
  DEFINE A AS AVG(A.price) < 10 AND A.qty < 7, B AS B.qty >= 7);

-- aggregates_of_no_rows
SELECT * FROM sales MATCH_RECOGNIZE (
  PARTITION BY shop ORDER BY ts MEASURES A.id AS a, SUM(B.qty) AS s, COUNT(B.qty) AS n, B.id AS b
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B* C)
  DEFINE A AS A.qty < 5, B AS B.qty < 6, C AS C.qty >= 6);

-- skip_to_first
SELECT * FROM sales MATCH_RECOGNIZE (
  ORDER BY ts MEASURES A.id AS a, COUNT(B.id) AS b, C.id AS c
  AFTER MATCH SKIP TO FIRST B PATTERN (A B+ C)
  DEFINE B AS B.qty < 6, C AS C.qty >= 6);

-- skip_to_last
SELECT * FROM sales MATCH_RECOGNIZE (
  ORDER BY ts MEASURES A.id AS a, COUNT(B.id) AS b, C.id AS c
  AFTER MATCH SKIP TO LAST B PATTERN (A B+ C)
  DEFINE B AS B.qty < 6, C AS C.qty >= 6);

-- skip_to_a_variable
SELECT * FROM sales MATCH_RECOGNIZE (
  ORDER BY ts MEASURES A.id AS a, COUNT(B.id) AS b, C.id AS c
  AFTER MATCH SKIP TO B PATTERN (A B+ C)
  DEFINE B AS B.qty < 6, C AS C.qty >= 6);

-- unqualified_columns
SELECT * FROM sales MATCH_RECOGNIZE (
  PARTITION BY shop ORDER BY ts MEASURES A.id AS a, id AS l
  AFTER MATCH SKIP TO NEXT ROW PATTERN (A B)
  DEFINE A AS qty > 4, B AS qty < A.qty);

-- window_of_matches
CREATE VIEW rises AS SELECT * FROM sales MATCH_RECOGNIZE (
  PARTITION BY shop ORDER BY ts, id MEASURES MATCH_ROWTIME() AS t PATTERN (A B) DEFINE B AS B.qty > A.qty);

SELECT window_end, COUNT(*) n FROM TABLE(TUMBLE(TABLE rises, DESCRIPTOR(t), INTERVAL '20' SECOND))
GROUP BY window_start, window_end;

-- greedy_with_a_running_condition
SELECT * FROM sales MATCH_RECOGNIZE (
  ORDER BY ts MEASURES FIRST(A.id) AS a, COUNT(A.id) AS n, B.id AS b
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A+ B)
  DEFINE A AS SUM(A.qty) < 12);

-- greedy_before_a_loop
SELECT * FROM sales MATCH_RECOGNIZE (
  ORDER BY ts MEASURES A.id AS a, COUNT(B.id) AS b, COUNT(C.id) AS c, D.id AS d
  AFTER MATCH SKIP TO NEXT ROW PATTERN (A B* C+ D)
  DEFINE A AS A.qty < 5, B AS B.qty < 3, C AS C.qty < 7, D AS D.qty > 1);
