package headwater_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"headwater.example/headwater"
)

type operators struct {
	*headwater.Tracker
	readings *headwater.Table[reading]
	sums     *headwater.View[total]
	alerts   *headwater.Output[total]
}

func track(t *testing.T, partition uint32, options ...headwater.Option) operators {
	tracker := closing(t, must(headwater.OpenTracker(options...)))
	return operators{
		tracker,
		must(headwater.DeclareTable[reading](tracker, "readings", partition)),
		must(headwater.DeclareView[total](tracker, "sums")),
		must(headwater.DeclareOutput[total](tracker, "alerts")),
	}
}

func (o operators) input(second int) headwater.Handle {
	return must(o.readings.Input(reading{at(second), 1, int64(second)}))[0].Handle
}

func from(parents ...headwater.Handle) headwater.Derived[total] {
	return headwater.Derived[total]{Value: total{1, int64(len(parents))}, Time: at(100), Parents: parents}
}

func TestInputsExpireWithTheirLastHandle(t *testing.T) {
	feed, reader := watched(t)
	o := track(t, 0, headwater.WithFeed(feed))
	one, two := o.input(1), o.input(2)
	clone := must(headwater.Clone(one))[0]
	pane := must(o.Derive(one, two))
	headwater.Release(one, two, one)
	equal(t, fmt.Sprint(must(o.alerts.Emit(from(pane), from(clone)))), "[alerts:1 alerts:2]")
	pane.Release()
	must(o.alerts.Emit(from(clone)))
	clone.Release()
	equal(t, must(o.Finish()), 0)
	equal(t, graph(all(reader.Events(withDeadline(t)))), []string{
		"inputs readings:1 readings:2", "alerts:1 from readings:1 readings:2", "alerts:2 from readings:1",
		"expired readings:2", "alerts:3 from readings:1", "expired readings:1", "end",
	})
}

func TestStepsAreExplained(t *testing.T) {
	o := track(t, 0)
	one, two := o.input(1), o.input(2)
	sums := must(o.sums.Derive(from(one, two), from(two)))
	equal(t, sums[1].Value, total{1, 1})
	alert := must(o.alerts.EmitTraced(from(sums[0].Handle, one)))[0]
	why := must(o.Why(alert.Handle))
	equal(t, why.Result.ID.String(), "alerts:1")
	equal(t, why.Result.Parents, []*headwater.Row{&why.Steps[0], &why.Inputs[0]})
	equal(t, why.Steps[0].Parents, []*headwater.Row{&why.Inputs[0], &why.Inputs[1]})
	equal(t, []any{why.Inputs[1].Time, why.Inputs[1].Values()}, []any{at(2), []any{at(2), int64(1), int64(2)}})

	succeed(o.Advance(at(101)))
	fails(t, errorOf(o.alerts.Emit(from(one))), headwater.ErrOutOfOrder)
	headwater.Release(sums...)
	equal(t, must(o.Finish()), 3)
	headwater.Release(one, two, alert.Handle)
}

func TestMisusedHandlesGiveErrors(t *testing.T) {
	o, other := track(t, 0), track(t, 0)
	kept, released := o.input(1), o.input(2)
	released.Release()
	released.Release()
	fails(t, errorOf(o.sums.Derive(from(kept, released))), headwater.ErrClosed)
	fails(t, errorOf(o.Why(released)), headwater.ErrClosed)
	fails(t, errorOf(headwater.Clone(released)), headwater.ErrClosed)
	fails(t, errorOf(other.Derive(kept)), headwater.ErrInvalidArgument)
	equal(t, must(o.Finish()), 1)

	succeed(o.Close())
	fails(t, errorOf(o.readings.Input(reading{})), headwater.ErrClosed)
	fails(t, errorOf(o.Why(kept)), headwater.ErrClosed)
	kept.Release()
}

func TestDeclaringFromAStruct(t *testing.T) {
	type site struct {
		SiteID   int
		HTTPPort uint16
		Name     string `headwater:"Label"`
		Offset   uint64 `headwater:",number"`
	}
	o := track(t, 0)
	input := must(must(headwater.DeclareTable[site](o.Tracker, "sites", 2)).Input(site{1, 80, "mill", 9}))[0]
	row := must(o.Why(must(o.sums.Derive(from(input.Handle)))[0].Handle)).Inputs[0]
	equal(t, fmt.Sprint(row.ID, row.Stream.Columns), "sites.2:9 [site_id BIGINT http_port BIGINT Label TEXT]")
	equal(t, row.Time.IsZero(), true)

	type misspelt struct {
		At int `headwater:",tiem"`
	}
	fails(t, errorOf(headwater.DeclareView[misspelt](o.Tracker, "v")), headwater.ErrInvalidArgument, "tiem")
	fails(t, errorOf(headwater.DeclareView[total](o.Tracker, "")), headwater.ErrInvalidArgument)
}

func TestProvenanceOff(t *testing.T) {
	o := track(t, 0, headwater.With("provenance", "off"))
	input := o.input(1)
	equal(t, input, headwater.Handle{})
	equal(t, fmt.Sprint(must(o.alerts.Emit(from(input)))), "[alerts:1]")
	input.Release()
}

func TestAncestryCrossesTrackers(t *testing.T) {
	edge, cloud := track(t, 5), track(t, 0)
	sum := must(edge.sums.Derive(from(edge.input(1), edge.input(2))))[0]
	ancestry := must(edge.Export(sum.Handle))
	succeed(edge.Close())

	alert := must(cloud.alerts.EmitTraced(from(must(cloud.Import(ancestry, 1))...)))[0]
	equal(t, ids(must(cloud.Why(alert.Handle)).Inputs), "readings.5:1 readings.5:2")
	fails(t, errorOf(cloud.Import(ancestry[:len(ancestry)/2], 1)), headwater.ErrCorrupt)
	fails(t, errorOf(cloud.Import(ancestry, -1)), headwater.ErrInvalidArgument)
}

func TestForgottenHandleExpires(t *testing.T) {
	feed, reader := watched(t)
	o := track(t, 0, headwater.WithFeed(feed))
	must(o.alerts.Emit(from(o.input(1))))
	collectGarbageUntilCleanup(t)
	for event, err := range reader.Events(withDeadline(t)) {
		if must(event, err).Kind == headwater.EventExpired {
			break
		}
	}
	equal(t, must(o.Finish()), 0)
}

// Four goroutines race to emit from and release the same handles, so each is emitted at least once,
// and many are released in the middle of another's call.
func TestHandlesAreSafeAcrossGoroutines(t *testing.T) {
	feed, reader := watched(t)
	o := track(t, 0, headwater.WithFeed(feed))
	inputs := must(o.readings.Input(slices.Repeat([]reading{{at(1), 1, 1}}, 2000)...))
	var workers sync.WaitGroup
	for range 4 {
		workers.Add(1)
		go func() {
			defer workers.Done()
			for _, input := range inputs {
				if _, err := o.alerts.Emit(from(input.Handle)); !errors.Is(err, headwater.ErrClosed) {
					succeed(err)
				}
				input.Release()
			}
		}()
	}
	workers.Wait()
	equal(t, must(o.Finish()), 0)

	history := map[headwater.ID]string{}
	for _, event := range all(reader.Events(withDeadline(t))) {
		for _, row := range event.Rows {
			history[row.ID] += event.Kind.String() + " "
		}
		if event.Kind == headwater.EventResult {
			equal(t, history[event.Explanation.Inputs[0].ID], "inputs ")
		}
	}
	equal(t, len(history), len(inputs))
	for _, events := range history {
		equal(t, events, "inputs expired ")
	}
}
