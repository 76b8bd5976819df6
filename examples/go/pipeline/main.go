// Pipeline finds blackouts with SQL, and prints the readings that caused each.
//
// With -serve ENDPOINT, it also serves its feed, and waits for one subscriber.
package main

import (
	"context"
	"flag"
	"log"

	"headwater.example/examples/internal/grid"
	"headwater.example/headwater"
)

const query = `
CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');

CREATE VIEW idle AS
  SELECT meter, window_time FROM TUMBLE(readings, ts, INTERVAL '1 day')
  GROUP BY meter, window_time HAVING sum(wh) = 0;

CREATE VIEW blackouts AS
  SELECT window_start AS day, count(*) AS meters FROM TUMBLE(idle, window_time, INTERVAL '1 day')
  GROUP BY window_start HAVING count(*) > 7;`

func main() {
	endpoint := flag.String("serve", "", "a ZeroMQ endpoint, such as tcp://127.0.0.1:5555")
	flag.Parse()
	var err error
	if *endpoint == "" {
		err = run()
	} else {
		err = serve(context.Background(), *endpoint)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(options ...headwater.Option) error {
	pipeline, err := headwater.Open(query, options...)
	if err != nil {
		return err
	}
	defer pipeline.Close()
	readings, err := pipeline.OpenSource("readings", 0)
	if err != nil {
		return err
	}
	for hour := range grid.Hours() {
		if _, err := headwater.Push(readings, hour...); err != nil {
			return err
		}
		if err := report(pipeline); err != nil {
			return err
		}
	}
	if err := pipeline.Finish(); err != nil {
		return err
	}
	return report(pipeline)
}

func report(pipeline *headwater.Pipeline) error {
	for result, err := range pipeline.Results() {
		if err != nil {
			return err
		}
		why, err := result.Why()
		if err != nil {
			return err
		}
		if err := grid.Report(why); err != nil {
			return err
		}
	}
	return nil
}

func serve(ctx context.Context, endpoint string) error {
	feed, err := headwater.NewFeed()
	if err != nil {
		return err
	}
	defer feed.Close()
	if _, err := feed.Serve(endpoint); err != nil {
		return err
	}
	if err := feed.WaitForSubscribers(ctx, 1); err != nil {
		return err
	}
	if err := run(headwater.WithFeed(feed)); err != nil {
		return err
	}
	return feed.Drain(ctx)
}
