package headwater_test

import (
	"fmt"
	"testing"
	"time"

	"headwater.example/headwater"
)

type firmwareReading struct {
	At        time.Time `headwater:"ts"`
	Meter, Wh int64
	Firmware  string
}

// pushSeconds gives a reading a second for each meter. Meter 7 has its own firmware, and alone reads
// more than 50.
func pushSeconds(source *headwater.Source, count int) {
	for second := range count {
		for meter := range int64(6) {
			must(headwater.Push(source, firmwareReading{at(second), meter + 1, meter + 1, "4.1"}))
		}
		must(headwater.Push(source, firmwareReading{at(second), 7, 100 + int64(second), "4.2"}))
	}
}

func peaks(seconds, above int) string {
	return fmt.Sprintf(`
CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT, firmware TEXT) WITH (event_time = 'ts');
CREATE VIEW peaks AS SELECT meter, max(twice(wh)) AS peak
FROM TUMBLE(readings, ts, INTERVAL '%d seconds') GROUP BY meter, window_start
HAVING max(twice(wh)) > %d`, seconds, above)
}

type peak struct{ Peak int64 }

var twice = twiceAfter(func() {})

func twiceAfter(before func()) headwater.Option {
	return headwater.Scalar("twice", func(wh []int64) []int64 {
		before()
		for i := range wh {
			wh[i] *= 2
		}
		return wh
	})
}

// startRecording opens a pipeline that alone keeps its journal open.
func startRecording(t *testing.T, directory, sql string, checkpoint []byte) (*headwater.Pipeline, *headwater.Source) {
	feed := must(headwater.NewFeed())
	defer feed.Close()
	pipeline := closing(t, must(headwater.Open(sql, twice, headwater.WithFeed(feed))))
	if checkpoint != nil {
		must(pipeline.Restore(checkpoint))
	}
	must(feed.Journal(directory, headwater.With("record", 24*time.Hour), headwater.With("record_size", "64MiB")))
	return pipeline, must(pipeline.OpenSource("readings", 0))
}

// recorded has two windows, in each of which meter 7 has a peak.
func recorded(t *testing.T) *headwater.Journal {
	directory := t.TempDir()
	pipeline, source := startRecording(t, directory, peaks(20, 100), nil)
	pushSeconds(source, 40)
	succeed(pipeline.Finish())
	succeed(pipeline.Close())
	return closing(t, must(headwater.OpenJournal(directory)))
}
