package headwater

// #include <headwater.h>
import "C"

import (
	"bytes"
	"time"
)

// Tracker gives provenance to operators that you wrote. Declare its streams with [DeclareTable],
// [DeclareView] and [DeclareOutput]. A window is a slice of the handles in it.
type Tracker struct {
	c           resource[*C.headwater_tracker]
	streamCache streamCache
}

// OpenTracker makes a tracker. It takes [WithFeed], and [With] for these:
//
//	provenance  as for a pipeline
//	horizon     how far the watermark must pass an imported input before it can expire;
//	            by default, it lives until the tracker finishes
func OpenTracker(options ...Option) (*Tracker, error) {
	var made *C.headwater_tracker
	err := withProducerOptions(options, nil, func(set *C.headwater_options, feed *C.headwater_feed) error {
		return check(C.headwater_tracker_open(set, feed, &made))
	})
	if err != nil {
		return nil, err
	}
	tracker := new(Tracker)
	tracker.c.own(made, func(c *C.headwater_tracker) { C.headwater_tracker_free(c) })
	return tracker, nil
}

// Close frees the tracker. Its handles can still be released. Without [Tracker.Finish], the feed
// gets no end.
func (t *Tracker) Close() error { return t.c.close() }

// use runs a call that needs the tracker and some handles.
func (t *Tracker) use(handles []Handle, call func(*C.headwater_tracker, []C.headwater_handle) error) error {
	return t.c.shared(func(c *C.headwater_tracker) error {
		return borrow(handles, func(raw []C.headwater_handle) error { return call(c, raw) })
	})
}

// Derive makes a handle that reaches all the parents without being a step, such as a pane that
// overlapping windows share. The parents remain yours to release.
func (t *Tracker) Derive(parents ...Handle) (Handle, error) {
	made := make([]C.headwater_handle, 1)
	err := t.use(parents, func(c *C.headwater_tracker, raw []C.headwater_handle) error {
		return check(C.headwater_tracker_derive(
			c, C.HEADWATER_NO_STEP, 0, nil, 0, first(raw), C.size_t(len(raw)), &made[0]))
	})
	if err != nil {
		return Handle{}, err
	}
	return wrapHandles(made)[0], nil
}

// Why explains the handle of a result, or of a step, which is given the number 0.
func (t *Tracker) Why(handle Handle) (why *Explanation, err error) {
	err = t.use([]Handle{handle}, func(c *C.headwater_tracker, raw []C.headwater_handle) error {
		why, err = t.streamCache.explain(func(made **C.headwater_explanation) *C.headwater_error {
			return C.headwater_tracker_why(c, raw[0], made)
		})
		return err
	})
	return why, err
}

// Advance promises that every result before the watermark has been emitted.
func (t *Tracker) Advance(watermark time.Time) error {
	timestamp, err := timestampOf(watermark)
	if err != nil {
		return err
	}
	return t.c.shared(func(c *C.headwater_tracker) error {
		return check(C.headwater_tracker_advance(c, timestamp))
	})
}

// Finish expires every input and ends the feed. It counts the handles that neither you nor the
// garbage collector has released.
func (t *Tracker) Finish() (leaked int, err error) {
	var count C.uint64_t
	err = t.c.shared(func(c *C.headwater_tracker) error { return check(C.headwater_tracker_finish(c, &count)) })
	return int(count), err
}

// Export encodes the steps and inputs behind some handles, for a tracker in another process.
func (t *Tracker) Export(handles ...Handle) (ancestry []byte, err error) {
	err = t.use(handles, func(c *C.headwater_tracker, raw []C.headwater_handle) error {
		var made *C.headwater_ancestry
		if err := check(C.headwater_tracker_export(c, first(raw), C.size_t(len(raw)), &made)); err != nil {
			return err
		}
		defer C.headwater_ancestry_free(made)
		ancestry = bytes.Clone(borrowText(made.bytes))
		return nil
	})
	return ancestry, err
}

// Import makes a handle for each of the `count` that were exported. The bytes need not be trusted.
// Inputs keep their ids, so give each exporter its own partition.
func (t *Tracker) Import(ancestry []byte, count int) ([]Handle, error) {
	if count < 0 {
		return nil, invalid("cannot import %d handles", count)
	}
	made := make([]C.headwater_handle, count)
	err := t.c.shared(func(c *C.headwater_tracker) error {
		return check(C.headwater_tracker_import(c, cBytes(ancestry), C.size_t(count), first(made)))
	})
	if err != nil {
		return nil, err
	}
	return wrapHandles(made), nil
}
