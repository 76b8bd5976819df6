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
