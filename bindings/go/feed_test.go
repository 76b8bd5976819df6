package headwater_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"headwater.example/headwater"
)

var totalsGraph = []string{
	"inputs readings:1 readings:2", "totals:1 from readings:1 readings:2", "expired readings:1 readings:2",
	"inputs readings:3", "totals:2 from readings:3", "expired readings:3", "end",
}

func produce(t *testing.T, feed *headwater.Feed) {
	pipeline, source := open(t, totalsQuery, headwater.WithFeed(feed))
	for _, row := range []reading{{at(1), 1, 1}, {at(2), 1, 2}, {at(11), 1, 4}, {at(3), 1, 8}} {
		must(headwater.Push(source, row))
	}
	succeed(pipeline.Finish())
}

func brief(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

func TestEventsOutliveTheirReader(t *testing.T) {
	feed, reader := watched(t)
	produce(t, feed)
	events := all(reader.Events(withDeadline(t)))
	equal(t, all(reader.Events(withDeadline(t))), nil)
	succeed(reader.Close())

	equal(t, graph(events), totalsGraph)
	last := map[headwater.EventKind]headwater.Event{}
	for _, event := range events {
		last[event.Kind] = event
		equal(t, len(event.Run), 32)
	}
	rejected := last[headwater.EventRejected]
	equal(t, []any{rejected.Stream.Name, rejected.Reason, rejected.Count}, []any{"readings", headwater.ReasonLate, uint64(1)})
	equal(t, last[headwater.EventWatermark].Time, at(11))
	equal(t, last[headwater.EventExpired].Rows[0].Values(), []any{at(11), int64(1), int64(4)})
	equal(t, last[headwater.EventResult].Explanation.Result.Values(), []any{int64(1), int64(4)})
}

func TestCancellingSpoilsNoLaterRead(t *testing.T) {
	feed, reader := watched(t)
	fails(t, firstError(reader.Events(brief(t))), context.DeadlineExceeded)
	produce(t, feed)

	var events []headwater.Event
	for len(events) == 0 || events[len(events)-1].Kind != headwater.EventEnd {
		ctx, cancel := context.WithCancel(withDeadline(t))
		before := len(events)
		for event, err := range reader.Events(ctx) {
			if err != nil {
				fails(t, err, context.Canceled)
				continue
			}
			events = append(events, event)
			cancel()
		}
		cancel()
		if len(events) != before+1 {
			t.Fatalf("a loop cancelled after one event gave %d", len(events)-before)
		}
	}
	equal(t, graph(events), totalsGraph)
}

func TestCloseEndsAWait(t *testing.T) {
	feed, reader := watched(t)
	must(feed.Serve("tcp://127.0.0.1:*"))
	time.AfterFunc(30*time.Millisecond, func() { succeed(reader.Close()) })
	fails(t, firstError(reader.Events(withDeadline(t))), headwater.ErrClosed)
	time.AfterFunc(30*time.Millisecond, func() { succeed(feed.Close()) })
	fails(t, feed.WaitForSubscribers(withDeadline(t), 1), headwater.ErrClosed)

	feed.Cancel()
	fails(t, errorOf(feed.AttachReader()), headwater.ErrClosed)
	fails(t, errorOf(headwater.Open(totalsQuery, headwater.WithFeed(feed))), headwater.ErrClosed)
}

func TestServingWithKeys(t *testing.T) {
	serverPublic, serverSecret, err := headwater.GenerateKeys()
	succeed(err)
	readerPublic, readerSecret, err := headwater.GenerateKeys()
	succeed(err)
	feed := closing(t, must(headwater.NewFeed()))
	endpoint := must(feed.Serve("tcp://127.0.0.1:*", headwater.With("timeout", time.Minute),
		headwater.With("secret_key", serverSecret), headwater.With("allowed_keys", readerPublic)))
	fails(t, feed.WaitForSubscribers(brief(t), 1), context.DeadlineExceeded)

	reader := closing(t, must(headwater.OpenReader(endpoint,
		headwater.With("secret_key", readerSecret), headwater.With("server_key", serverPublic))))
	read := make(chan []headwater.Event)
	go func() { read <- all(reader.Events(withDeadline(t))) }()
	succeed(feed.WaitForSubscribers(withDeadline(t), 1))
	produce(t, feed)
	succeed(feed.Drain(withDeadline(t)))
	equal(t, graph(<-read), totalsGraph)

	feed.Cancel()
	fails(t, feed.WaitForSubscribers(withDeadline(t), 2), headwater.ErrCancelled)
}

func TestPublishing(t *testing.T) {
	feed := closing(t, must(headwater.NewFeed()))
	endpoint := must(feed.Publish("tcp://127.0.0.1:*", headwater.With("snapshot_every", 10*time.Millisecond)))
	reader := closing(t, must(headwater.OpenReader(endpoint, headwater.With("published", true))))
	_, source := open(t, readingsTable+`SELECT wh FROM readings`, headwater.WithFeed(feed))

	// A publisher drops what it sends before a subscriber has joined.
	for ctx := withDeadline(t); ctx.Err() == nil; {
		must(headwater.Push(source, reading{at(1), 1, 42}))
		for event := range reader.Events(brief(t)) {
			if event.Kind == headwater.EventResult {
				equal(t, event.Explanation.Result.Values(), []any{int64(42)})
				return
			}
		}
	}
	t.Error("no result arrived")
}

// journal gives the directory of a finished run.
func journal(t *testing.T) string {
	directory := t.TempDir()
	feed := closing(t, must(headwater.NewFeed()))
	equal(t, must(feed.Journal(directory)), "")
	produce(t, feed)
	succeed(feed.Drain(withDeadline(t)))
	return directory
}

func TestFeedNamesTheRunThatItsJournalHas(t *testing.T) {
	feed, directory := closing(t, must(headwater.NewFeed())), t.TempDir()
	must(feed.Journal(directory))
	produce(t, feed)
	succeed(feed.Drain(withDeadline(t)))
	runs := must(closing(t, must(headwater.OpenJournal(directory))).Runs())
	equal(t, must(feed.Run()), runs[0].ID)
}

func TestJournalIsReadAndReplayed(t *testing.T) {
	directory := journal(t)
	replay := closing(t, must(headwater.NewFeed()))
	succeed(replay.Replay(directory))
	for _, address := range []string{directory, must(replay.Serve("tcp://127.0.0.1:*"))} {
		equal(t, graph(all(closing(t, must(headwater.OpenReader(address))).Events(withDeadline(t)))), totalsGraph)
	}
}

func TestFramesCrossABusOfOurOwn(t *testing.T) {
	feed, reader := watched(t)
	produce(t, feed)
	frames := all(reader.Frames(withDeadline(t)))
	decode := func(frames []headwater.Frame) (events []headwater.Event) {
		decoder := closing(t, must(headwater.NewDecoder()))
		fails(t, errorOf(decoder.Decode([]byte("not a frame"))), headwater.ErrCorrupt)
		for _, frame := range frames {
			events = append(events, must(decoder.Decode(frame.Bytes))...)
			equal(t, must(decoder.Decode(frame.Bytes)), nil)
		}
		return events
	}
	equal(t, graph(decode(frames)), totalsGraph)
	last := len(frames) - 1
	equal(t, slices.Contains(graph(decode(slices.Delete(frames, last-1, last))), "gap"), true)
}
