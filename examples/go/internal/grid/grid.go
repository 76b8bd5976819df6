// Package grid makes up the smart-meter readings that the examples share.
package grid

import (
	"fmt"
	"iter"
	"time"

	"headwater.example/headwater"
)

// Reading is what one meter used in one hour.
type Reading struct {
	At    time.Time `headwater:"ts,event_time"`
	Meter int64
	Wh    int64
}

// Blackout is a day on which more than seven meters used nothing.
type Blackout struct {
	Day    time.Time
	Meters int
}

// Hours yields four days of readings from 20 meters, an hour at a time.
func Hours() iter.Seq[[]Reading] {
	start := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	idleMeters := []int{7, 9, 0, 8}
	return func(yield func([]Reading) bool) {
		for hour := range 24 * len(idleMeters) {
			day := hour / 24
			readings := make([]Reading, 20)
			for meter := range readings {
				readings[meter] = Reading{At: start.Add(time.Duration(hour) * time.Hour), Meter: int64(meter)}
				if (meter+3*day)%len(readings) >= idleMeters[day] {
					readings[meter].Wh = int64(100 + meter + hour)
				}
			}
			if !yield(readings) {
				return
			}
		}
	}
}

// Report prints a blackout and the readings that caused it.
func Report(why *headwater.Explanation) error {
	var blackout Blackout
	if err := why.Result.Scan(&blackout); err != nil {
		return err
	}
	fmt.Printf("%v: %d meters were idle on %s\n", why.Result.ID, blackout.Meters, blackout.Day.Format(time.DateOnly))
	for _, input := range why.Inputs {
		var reading Reading
		if err := input.Scan(&reading); err != nil {
			return err
		}
		fmt.Printf("  %v: meter %d used %d Wh at %s\n", input.ID, reading.Meter, reading.Wh, reading.At.Format("15:04"))
	}
	return nil
}
