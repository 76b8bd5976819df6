package headwater_test

import (
	"testing"

	"headwater.example/headwater"
)

func TestFiguresOfATrackerItsFeedAndItsJournal(t *testing.T) {
	directory := t.TempDir()
	feed := closing(t, must(headwater.NewFeed()))
	must(feed.Journal(directory))
	o := track(t, 0, headwater.WithFeed(feed))
	kept, released := o.input(1), o.input(2)
	defer kept.Release()
	must(o.alerts.Emit(from(kept, released)))
	released.Release()
	equal(t, must(o.Stat("readings", headwater.StatRowsIn)), 2)
	equal(t, must(feed.Stat("", headwater.StatLiveInputs)), 1)
	fails(t, errorOf(o.Stat("readings", headwater.StatResults)), headwater.ErrNotFound)

	must(o.Finish())
	archive := closing(t, must(headwater.OpenJournal(directory)))
	equal(t, must(archive.Stat("alerts", headwater.StatResults)), 1)
	equal(t, must(archive.Stat("", headwater.StatLiveInputs)), 0)
}

func TestRejectionsAreCountedByReason(t *testing.T) {
	pipeline, source := open(t, "CREATE TABLE t (ts TIMESTAMP) WITH (event_time = 'ts'); SELECT ts FROM t")
	succeed(source.PushMalformed(nil, "no"))
	equal(t, must(pipeline.Stat("t", headwater.StatRejectedMalformed)), 1)
	equal(t, must(pipeline.Stat("", headwater.StatRejectedLate)), 0)
}
