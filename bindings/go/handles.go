package headwater

// #include <headwater.h>
import "C"

import (
	"runtime"
	"slices"
	"sync/atomic"
)

// Handle is the ancestry of one of your values. An input expires when the last handle that reaches
// it is released.
//
// Copies of a Handle are the same handle, and any goroutine may use or release them. Releasing
// twice does nothing, and any other use afterwards is [ErrClosed]. The zero Handle has no ancestry,
// and is the only one when provenance is off.
type Handle struct {
	slab  *slab
	index int
}

// Traced is a value with its ancestry. A map or a filter needs no call: pass the Handle on.
type Traced[T any] struct {
	Value T
	Handle
}

// Holder is a [Handle] or a [Traced].
type Holder interface{ held() Handle }

func (h Handle) held() Handle { return h }

// Release gives up the handle. For many, the function [Release] is faster.
func (h Handle) Release() { Release(h) }

// Release gives up the handles, in one call to the library.
func Release[H Holder](values ...H) {
	unused := make([]C.headwater_handle, 0, len(values))
	for _, value := range values {
		if slot := value.held().slot(); slot != nil && slot.state.And(^uint32(owned)) == owned {
			unused = append(unused, slot.raw)
		}
	}
	releaseRaw(unused)
	runtime.KeepAlive(values)
}

// Clone gives a second handle to the ancestry of each value, to be released on its own: for a value
// that goes two ways.
func Clone[H Holder](values ...H) (clones []Handle, err error) {
	handles := make([]Handle, len(values))
	for i, value := range values {
		handles[i] = value.held()
	}
	err = borrow(handles, func(raw []C.headwater_handle) error {
		C.headwater_handle_retain_batch(first(raw), C.size_t(len(raw)))
		clones = wrapHandles(raw)
		return nil
	})
	return clones, err
}

// slot holds one of the library's handles until it is neither owned nor borrowed by a call.
type slot struct {
	raw   C.headwater_handle
	state atomic.Uint32
}

const (
	owned    = 1
	borrowed = 2 // added for each call
)

// slab lets some slots share an allocation and a cleanup. It is small, as one kept handle keeps it.
type slab struct{ slots []slot }

const slabSize = 64

func (h Handle) slot() *slot {
	if h.slab == nil {
		return nil
	}
	return &h.slab.slots[h.index]
}

// wrapHandles takes over handles that the library made.
func wrapHandles(raw []C.headwater_handle) []Handle {
	handles := make([]Handle, 0, len(raw))
	for part := range slices.Chunk(raw, slabSize) {
		var shared *slab
		for i, one := range part {
			if one == 0 {
				handles = append(handles, Handle{})
				continue
			}
			if shared == nil {
				shared = &slab{make([]slot, len(part))}
				runtime.AddCleanup(shared, releaseForgotten, shared.slots)
			}
			shared.slots[i].raw = one
			shared.slots[i].state.Store(owned)
			handles = append(handles, Handle{shared, i})
		}
	}
	return handles
}

func releaseForgotten(slots []slot) {
	var forgotten []C.headwater_handle
	for i := range slots {
		if slots[i].state.Load() == owned {
			forgotten = append(forgotten, slots[i].raw)
		}
	}
	if forgotten != nil {
		go releaseRaw(forgotten) // which may wait for a lossless subscriber
	}
}

func releaseRaw(raw []C.headwater_handle) {
	if len(raw) > 0 {
		C.headwater_handle_release_batch(&raw[0], C.size_t(len(raw)))
	}
}

// borrow lends handles to a call. One that is released meanwhile lasts until the call is over.
func borrow(handles []Handle, call func([]C.headwater_handle) error) error {
	raw := make([]C.headwater_handle, 0, len(handles))
	defer func() {
		unused := raw[:0]
		for _, handle := range handles[:len(raw)] {
			if slot := handle.slot(); slot != nil && slot.state.Add(^uint32(borrowed-1)) == 0 {
				unused = append(unused, slot.raw)
			}
		}
		releaseRaw(unused)
		runtime.KeepAlive(handles)
	}()
	for _, handle := range handles {
		switch slot := handle.slot(); {
		case slot == nil:
			raw = append(raw, 0)
		case slot.tryBorrow():
			raw = append(raw, slot.raw)
		default:
			return ErrClosed
		}
	}
	return call(raw)
}

func (s *slot) tryBorrow() bool {
	for {
		state := s.state.Load()
		if state&owned == 0 {
			return false
		}
		if s.state.CompareAndSwap(state, state+borrowed) {
			return true
		}
	}
}
