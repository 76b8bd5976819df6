-- Every input is a result of its own, which is the most that a search can have to go through.
CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');

SELECT meter, wh FROM readings;
