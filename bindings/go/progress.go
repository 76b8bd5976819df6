package headwater

// #include <headwater.h>
//
// uint8_t headwaterGoProgress(uintptr_t, double);
// void headwaterGoFinalize(uintptr_t);
import "C"

import "runtime/cgo"

// SetProgress has `report` hear what share, from 0 to 1, of each later question is done. If it
// returns false or panics, the question fails with [ErrCancelled]. It must not use the journal, or
// what came from that. With nil, the reports end.
func (j *Journal) SetProgress(report func(share float64) bool) error {
	return j.c.exclusive(func(c *C.headwater_journal) error {
		if report == nil {
			return check(C.headwater_journal_set_progress(c, nil))
		}
		return check(C.headwater_journal_set_progress(c, &C.headwater_progress{
			size:     C.sizeof_headwater_progress,
			context:  C.uintptr_t(cgo.NewHandle(report)),
			report:   (*[0]byte)(C.headwaterGoProgress),
			finalize: (*[0]byte)(C.headwaterGoFinalize),
		}))
	})
}

//export headwaterGoProgress
func headwaterGoProgress(handle C.uintptr_t, share C.double) C.uint8_t {
	defer func() { _ = recover() }() // a panic must not unwind through the library
	if cgo.Handle(handle).Value().(func(float64) bool)(float64(share)) {
		return 1
	}
	return 0
}
