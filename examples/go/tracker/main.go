// Tracker finds the same blackouts as the pipeline example, with hand-written operators in three
// goroutines.
package main

import (
	"log"
	"maps"
	"slices"
	"time"

	"headwater.example/examples/internal/grid"
	"headwater.example/headwater"
)

const day = 24 * time.Hour

// idleMeter used nothing for a whole day.
type idleMeter struct {
	Meter      int64
	WindowTime time.Time
}

func main() {
	tracker := must(headwater.OpenTracker())
	defer tracker.Close()
	readings := must(headwater.DeclareTable[grid.Reading](tracker, "readings", 0))
	idle := must(headwater.DeclareView[idleMeter](tracker, "idle"))
	blackouts := must(headwater.DeclareOutput[grid.Blackout](tracker, "blackouts"))

	hours := make(chan []headwater.Traced[grid.Reading], 8)
	days := make(chan []headwater.Traced[idleMeter], 8)
	go func() {
		defer close(hours)
		for hour := range grid.Hours() {
			hours <- must(readings.Input(hour...))
		}
	}()
	go findIdleMeters(hours, idle, days)

	for meters := range days {
		if len(meters) > 7 {
			report(tracker, blackouts, meters)
		}
		headwater.Release(meters...)
	}
	if leaked := must(tracker.Finish()); leaked > 0 {
		log.Fatalf("%d handles were never released", leaked)
	}
}

// findIdleMeters is a tumbling window of a day, grouped by meter.
func findIdleMeters(hours <-chan []headwater.Traced[grid.Reading], view *headwater.View[idleMeter],
	days chan<- []headwater.Traced[idleMeter]) {
	defer close(days)
	var start time.Time
	used, handles := map[int64]int64{}, map[int64][]headwater.Handle{}

	closeWindow := func() {
		last := start.Add(day - time.Microsecond)
		var idle []headwater.Derived[idleMeter]
		var all []headwater.Handle
		for _, meter := range slices.Sorted(maps.Keys(used)) {
			if used[meter] == 0 {
				idle = append(idle, headwater.Derived[idleMeter]{
					Value: idleMeter{meter, last}, Time: last, Parents: handles[meter],
				})
			}
			all = append(all, handles[meter]...)
		}
		days <- must(view.Derive(idle...))
		headwater.Release(all...) // only the idle meters' readings live on
		clear(used)
		clear(handles)
	}

	for hour := range hours {
		for _, reading := range hour {
			if today := reading.Value.At.Truncate(day); today.After(start) {
				closeWindow()
				start = today
			}
			meter := reading.Value.Meter
			used[meter] += reading.Value.Wh
			handles[meter] = append(handles[meter], reading.Handle)
		}
	}
	closeWindow()
}

func report(tracker *headwater.Tracker, output *headwater.Output[grid.Blackout], meters []headwater.Traced[idleMeter]) {
	last := meters[0].Value.WindowTime
	row := headwater.Derived[grid.Blackout]{Value: grid.Blackout{Day: last.Truncate(day), Meters: len(meters)}, Time: last}
	for _, meter := range meters {
		row.Parents = append(row.Parents, meter.Handle)
	}
	blackout := must(output.EmitTraced(row))[0]
	defer blackout.Release()
	if err := grid.Report(must(tracker.Why(blackout.Handle))); err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
