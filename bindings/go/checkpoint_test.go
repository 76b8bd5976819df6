package headwater_test

import (
	"testing"
	"time"

	"headwater.example/headwater"
)

func TestARestoredPipelineHasItsOpenWindows(t *testing.T) {
	first, source := open(t, totalsQuery)
	must(headwater.Push(source, reading{at(1), 1, 1}, reading{at(2), 2, 2}, reading{at(11), 1, 4}))
	for range first.Results() {
		break
	}
	fails(t, errorOf(first.Save(nil)), headwater.ErrOutOfOrder, "the rest")
	all(first.Results())
	checkpoint := must(first.Save([]byte("row 3")))

	second := closing(t, must(headwater.Open(totalsQuery)))
	fails(t, errorOf(second.Restore(checkpoint[:len(checkpoint)-8])), headwater.ErrCorrupt, "damaged")
	equal(t, string(must(second.Restore(checkpoint))), "row 3")
	must(headwater.Push(must(second.OpenSource("readings", 0)), reading{at(12), 1, 8}))
	succeed(second.Finish())
	equal(t, scanAll[total](second), []total{{1, 12}})
}

func TestTheFeedSaysWhatASkippedSourceMayHaveLost(t *testing.T) {
	directory := t.TempDir()
	live := func(checkpoint []byte) (*headwater.Pipeline, *headwater.Source) {
		feed := must(headwater.NewFeed())
		defer feed.Close()
		pipeline := closing(t, must(headwater.Open(totalsQuery, headwater.WithFeed(feed))))
		if checkpoint != nil {
			must(pipeline.Restore(checkpoint))
		}
		must(feed.Journal(directory))
		return pipeline, must(pipeline.OpenSource("readings", 0))
	}
	pipeline, source := live(nil)
	must(headwater.Push(source, reading{at(1), 1, 1}))
	checkpoint := must(pipeline.Save(nil))
	must(headwater.Push(source, reading{at(12), 1, 2}))
	succeed(pipeline.Close())

	pipeline, source = live(checkpoint)
	equal(t, must(source.Skip()), 2)
	must(headwater.Push(source, reading{at(15), 1, 4}))
	succeed(pipeline.Finish())
	var spans [][2]time.Time
	for _, event := range all(closing(t, must(headwater.OpenReader(directory))).Events(withDeadline(t))) {
		if event.Kind == headwater.EventMissing {
			spans = append(spans, [2]time.Time{event.Time, event.EndTime})
		}
	}
	equal(t, spans, [][2]time.Time{{at(1), {}}, {at(1), at(15)}})
}

func TestARestoredTrackerHasItsHandles(t *testing.T) {
	first := track(t, 0)
	one, two := first.input(1), first.input(2)
	checkpoint := must(first.Save([]byte("row 2"), two, must(first.Derive(one, two))))

	second := closing(t, must(headwater.OpenTracker()))
	handles, positions, err := second.Restore(checkpoint)
	succeed(err)
	equal(t, []any{len(handles), string(positions)}, []any{2, "row 2"})
	three := must(must(headwater.DeclareTable[reading](second, "readings", 0)).Input(reading{at(3), 1, 3}))
	alerts := must(headwater.DeclareOutput[total](second, "alerts"))
	alert := must(alerts.EmitTraced(from(handles[1], three[0].Handle)))[0]
	equal(t, ids(must(second.Why(alert.Handle)).Inputs), "readings:1 readings:2 readings:3")
}

func TestATrackerSaysWhatIsMissing(t *testing.T) {
	feed, reader := watched(t)
	o := track(t, 0, headwater.WithFeed(feed))
	succeed(o.readings.Missing(at(1), time.Time{}))
	succeed(o.alerts.Missing(time.Time{}, at(2)))
	must(o.Finish())
	var spans [][2]time.Time
	for _, event := range all(reader.Events(withDeadline(t))) {
		if event.Kind == headwater.EventMissing {
			spans = append(spans, [2]time.Time{event.Time, event.EndTime})
		}
	}
	equal(t, spans, [][2]time.Time{{at(1), {}}, {{}, at(2)}})
}
