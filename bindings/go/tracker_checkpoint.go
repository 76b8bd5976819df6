package headwater

// #include <headwater.h>
import "C"

import (
	"bytes"
	"time"
	"unsafe"
)

// Save gives all that the tracker needs to go on after a restart. Give it every handle that you
// hold, and positions: any bytes that tell you where to read on from. Pause your other goroutines
// first, or the checkpoint will not be of one moment. With a journal, save before the first row too.
func (t *Tracker) Save(positions []byte, handles ...Handle) (checkpoint []byte, err error) {
	err = t.use(handles, func(c *C.headwater_tracker, raw []C.headwater_handle) error {
		var saved *C.headwater_checkpoint
		if err := check(C.headwater_tracker_save(c, first(raw), C.size_t(len(raw)), cBytes(positions), &saved)); err != nil {
			return err
		}
		defer C.headwater_checkpoint_free(saved)
		checkpoint = bytes.Clone(borrowText(saved.bytes))
		return nil
	})
	return checkpoint, err
}

// Restore is the first call on a tracker. The handles come in the order of the save. Then attach
// the feed's journal, and do again what you did after the save.
func (t *Tracker) Restore(checkpoint []byte) (handles []Handle, positions []byte, err error) {
	err = t.c.exclusive(func(c *C.headwater_tracker) error {
		var raw *C.headwater_handle
		var count C.size_t
		var borrowed C.headwater_text
		if err := check(C.headwater_tracker_restore(c, cBytes(checkpoint), &raw, &count, &borrowed)); err != nil {
			return err
		}
		handles, positions = wrapHandles(unsafe.Slice(raw, count)), bytes.Clone(borrowText(borrowed))
		return nil
	})
	return handles, positions, err
}

// Missing has the feed say that rows of the partition may have been lost, with times from one bound
// to the other. A bound that is not known is the zero time.
func (t *Table[T]) Missing(from, to time.Time) error {
	return t.stream.tracker.missing(t.stream.c, from, to)
}

// Missing is [Table.Missing] for the output's results.
func (o *Output[T]) Missing(from, to time.Time) error {
	return o.stream.tracker.missing(o.stream.c, from, to)
}

func (t *Tracker) missing(source C.headwater_source, from, to time.Time) (err error) {
	bounds := [2]C.int64_t{C.HEADWATER_NO_TIME, C.HEADWATER_NO_TIME}
	for i, bound := range [2]time.Time{from, to} {
		if bound.IsZero() {
			continue
		}
		if bounds[i], err = timestampOf(bound); err != nil {
			return err
		}
	}
	return t.c.shared(func(c *C.headwater_tracker) error {
		return check(C.headwater_tracker_missing(c, source, bounds[0], bounds[1]))
	})
}
