package headwater_test

import (
	"testing"
	"time"

	"headwater.example/headwater"
)

func TestLookingUpAFinishedRun(t *testing.T) {
	archive := closing(t, must(headwater.OpenJournal(journal(t))))
	run := must(archive.Runs())[0]
	equal(t, run, headwater.Run{
		ID: run.ID, State: headwater.RunEnded, ResultCount: 2,
		FirstTime: at(10).Add(-time.Microsecond), LastTime: at(20).Add(-time.Microsecond),
	})
	equal(t, ids(must(archive.Why("totals:1")).Inputs), "readings:1 readings:2")
	fails(t, errorOf(archive.Why("totals:3")), headwater.ErrNotFound, "totals:3")

	between := func(from, to time.Time) (found []string) {
		for result, err := range closing(t, must(archive.Results("totals", from, to))).Results() {
			found = append(found, ids(must(must(result, err).Why()).Inputs))
		}
		return found
	}
	equal(t, between(time.Time{}, time.Time{}), []string{"readings:1 readings:2", "readings:3"})
	equal(t, between(at(10), time.Time{}), []string{"readings:3"})
	equal(t, len(between(time.Time{}, run.FirstTime)), 0)
	equal(t, between(run.FirstTime, run.LastTime), []string{"readings:1 readings:2"})

	impact, cursor, err := archive.Impact("readings:2")
	succeed(err)
	succeed(archive.Close())
	caused := all(cursor.Results())
	equal(t, []any{impact.Run, impact.IsLive, impact.Input.Values()}, []any{run.ID, false, []any{at(2), int64(1), int64(2)}})
	equal(t, []any{len(caused), caused[0].ID.String()}, []any{1, "totals:1"})
	fails(t, errorOf(caused[0].Why()), headwater.ErrOutOfOrder)
	succeed(cursor.Close())
	fails(t, firstError(cursor.Results()), headwater.ErrClosed)
	fails(t, errorOf(archive.Runs()), headwater.ErrClosed)
}

func TestLiveInputsOfARunningTracker(t *testing.T) {
	directory := t.TempDir()
	feed := closing(t, must(headwater.NewFeed()))
	must(feed.Journal(directory))
	o := track(t, 4, headwater.WithFeed(feed))
	kept, released := o.input(1), o.input(2)
	defer kept.Release()
	must(o.alerts.Emit(from(kept, released)))
	released.Release()
	succeed(feed.Drain(withDeadline(t)))

	archive := closing(t, must(headwater.OpenJournal(directory)))
	inputs := must(archive.Why("alerts:1")).Inputs
	equal(t, must(archive.Live(inputs[0].ID, inputs[1].ID)), []bool{true, false})
	equal(t, must(archive.Runs())[0].State, headwater.RunWriting)
}
