package headwater_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"headwater.example/headwater"
)

const readingsTable = `CREATE TABLE readings (ts TIMESTAMP, meter BIGINT, wh BIGINT) WITH (event_time = 'ts');`

const totalsQuery = readingsTable + `
CREATE VIEW totals AS SELECT meter, sum(wh) AS wh
FROM TUMBLE(readings, ts, INTERVAL '10 seconds') GROUP BY meter, window_start;`

type reading struct {
	At        time.Time `headwater:"ts,event_time"`
	Meter, Wh int64
}

type total struct{ Meter, Wh int64 }

func at(second int) time.Time { return time.Unix(int64(second), 0).UTC() }

func must[T any](value T, err error) T {
	succeed(err)
	return value
}

func succeed(err error) {
	if err != nil {
		panic(err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func closing[T interface{ Close() error }](t *testing.T, resource T) T {
	t.Cleanup(func() { succeed(resource.Close()) })
	return resource
}

// open gives a pipeline, and partition 0 of its first table.
func open(t *testing.T, sql string, options ...headwater.Option) (*headwater.Pipeline, *headwater.Source) {
	pipeline := closing(t, must(headwater.Open(sql, options...)))
	return pipeline, must(pipeline.OpenSource(pipeline.Streams()[0].Name, 0))
}

// watched gives a feed, and a reader attached to it.
func watched(t *testing.T) (*headwater.Feed, *headwater.Reader) {
	feed := closing(t, must(headwater.NewFeed()))
	return feed, closing(t, must(feed.AttachReader()))
}

// withDeadline ends a wait that would otherwise hang the test.
func withDeadline(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func collectGarbageUntilCleanup(t *testing.T) {
	go func() {
		for t.Context().Err() == nil {
			runtime.GC()
			time.Sleep(10 * time.Millisecond)
		}
	}()
}

func all[T any](sequence iter.Seq2[T, error]) (items []T) {
	for item, err := range sequence {
		items = append(items, must(item, err))
	}
	return items
}

func firstError[T any](sequence iter.Seq2[T, error]) error {
	for _, err := range sequence {
		if err != nil {
			return err
		}
	}
	return nil
}

func scanAll[T any](pipeline *headwater.Pipeline) (rows []T) {
	for _, result := range all(pipeline.Results()) {
		var row T
		succeed(result.Scan(&row))
		rows = append(rows, row)
	}
	return rows
}

func ids(rows []headwater.Row) string {
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = row.ID.String()
	}
	return strings.Join(names, " ")
}

// graph spells the events that change the live graph.
func graph(events []headwater.Event) (lines []string) {
	for _, event := range events {
		switch event.Kind {
		case headwater.EventInputs, headwater.EventExpired:
			lines = append(lines, fmt.Sprint(event.Kind, " ", ids(event.Rows)))
		case headwater.EventResult:
			lines = append(lines, fmt.Sprint(event.Explanation.Result.ID, " from ", ids(event.Explanation.Inputs)))
		case headwater.EventEnd, headwater.EventGap:
			lines = append(lines, event.Kind.String())
		}
	}
	return lines
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q lacks %q", text, part)
	}
}

func fails(t *testing.T, err, want error, parts ...string) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got error %v, want %v", err, want)
		return
	}
	for _, part := range parts {
		contains(t, err.Error(), part)
	}
}
