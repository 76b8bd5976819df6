package headwater_test

import (
	"runtime"
	"slices"
	"testing"

	"headwater.example/headwater"
)

func TestAChangedQueryIsRebuiltFromTheRecording(t *testing.T) {
	directory, before, after := t.TempDir(), peaks(20, 100), peaks(10, 100)
	pipeline, source := startRecording(t, directory, before, nil)
	pushSeconds(source, 25)
	equal(t, scanAll[peak](pipeline), []peak{{238}})
	checkpoint := must(pipeline.Save([]byte("second 25")))
	succeed(pipeline.Close())

	change := closing(t, must(headwater.OpenChange(checkpoint, after, twice, headwater.With("journal", directory))))
	equal(t, []any{change.Refusal, change.IsBehind, change.OldQuery.SQL, string(change.Positions)}, []any{"", false, before, "second 25"})
	equal(t, []string{must(change.OldTable("readings")), must(change.OldTable("other"))}, []string{"readings", ""})
	contains(t, change.Report, "rebuilt from the recording")
	runtime.GC()
	pipeline, _ = startRecording(t, directory, after, must(change.Apply(change.Positions)))
	succeed(pipeline.Finish())
	equal(t, scanAll[peak](pipeline), []peak{{248}})
	succeed(pipeline.Close())

	events := all(closing(t, must(headwater.OpenReader(directory))).Events(withDeadline(t)))
	changed := events[slices.IndexFunc(events, func(event headwater.Event) bool { return event.Kind == headwater.EventChanged })]
	equal(t, []any{changed.Message, changed.Time.IsZero()}, []any{after, false})
	archive := closing(t, must(headwater.OpenJournal(directory)))
	queries := []headwater.Query{{SQL: before, Dialect: "headwater"}, {SQL: after, Dialect: "headwater", Since: changed.Time}}
	equal(t, must(archive.Queries("")), queries)
	equal(t, must(archive.Queries("peaks:2")), queries[1:])
}

func TestStateThatCannotBeRebuiltIsRefusedUnlessItMayStartEmpty(t *testing.T) {
	pipeline, source := open(t, peaks(20, 100), twice)
	pushSeconds(source, 5)
	checkpoint := must(pipeline.Save(nil))

	change := must(headwater.OpenChange(checkpoint, peaks(10, 100), twice))
	contains(t, change.Refusal, "no recording")
	fails(t, errorOf(change.Apply(nil)), headwater.ErrInvalidArgument, "no recording")
	succeed(change.Close())
	fails(t, errorOf(change.Apply(nil)), headwater.ErrClosed)
	must(closing(t, must(headwater.OpenChange(checkpoint, peaks(10, 100), twice, headwater.With("start_empty", true)))).Apply(nil))
}

func TestARunThatWentOnMustCatchUpFirst(t *testing.T) {
	directory := t.TempDir()
	pipeline, source := startRecording(t, directory, peaks(20, 100), nil)
	checkpoint := must(pipeline.Save(nil))
	pushSeconds(source, 25)
	succeed(pipeline.Close())

	change := closing(t, must(headwater.OpenChange(checkpoint, peaks(10, 100), twice, headwater.With("journal", directory))))
	equal(t, change.IsBehind, true)
	fails(t, errorOf(change.Apply(nil)), headwater.ErrOutOfOrder)

	pipeline, source = startRecording(t, directory, peaks(20, 100), checkpoint)
	equal(t, must(pipeline.Stats("readings")).IsReplaying, true)
	pushSeconds(source, 25)
	equal(t, must(pipeline.Stats("readings")).IsReplaying, false)
}
