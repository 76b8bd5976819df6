package headwater

// #include <headwater.h>
import "C"

import (
	"context"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// resource owns one of the library's objects, and lets calls use it only while it is open.
type resource[P comparable] struct {
	// An object's calls all take the one lock or all take the other. close takes both.
	mutex   sync.Mutex   // for exclusive; half the cost of an RWMutex
	rwMutex sync.RWMutex // for shared
	pointer P
	free    func(P)
	cleanup runtime.Cleanup

	callbackThread atomic.Int64 // the thread on which it is running a function, else 0
}

func (r *resource[P]) own(pointer P, free func(P)) {
	r.pointer, r.free = pointer, free
	// Freeing may wait for a disk or a socket, which must not hold up other cleanups.
	r.cleanup = runtime.AddCleanup(r, func(pointer P) { go free(pointer) }, pointer)
}

// open owns what a call makes with some options.
func (r *resource[P]) open(options []Option, call func(*C.headwater_options, *P) error, free func(P)) error {
	return withOptions(options, func(set *C.headwater_options) error {
		var made P
		err := call(set, &made)
		if err == nil {
			r.own(made, free)
		}
		return err
	})
}

// orNil gives a constructor's value only if it succeeded.
func orNil[T any](made *T, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	return made, nil
}

// exclusive runs a call that needs the object to itself.
func (r *resource[P]) exclusive(call func(P) error) error {
	if err := r.refuseOwnFunction(); err != nil {
		return err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.callIfOpen(call)
}

// exclusiveWith is exclusive for a call that takes options, whose functions go into `functions`.
// If the call makes an object that runs them later, that must keep them and become their caller.
func (r *resource[P]) exclusiveWith(options []Option, functions *functionSet,
	call func(P, *C.headwater_options) *C.headwater_error) error {
	functions.caller = r
	defer runtime.KeepAlive(functions)
	return withFunctions(options, functions, func(set *C.headwater_options) error {
		return r.exclusive(func(c P) error { return check(call(c, set)) })
	})
}

// shared runs a call that the library allows from any thread at any time.
func (r *resource[P]) shared(call func(P) error) error {
	r.rwMutex.RLock()
	defer r.rwMutex.RUnlock()
	return r.callIfOpen(call)
}

func (r *resource[P]) callIfOpen(call func(P) error) error {
	var closed P
	if r.pointer == closed {
		return ErrClosed
	}
	return call(r.pointer)
}

func (r *resource[P]) close() error {
	if err := r.refuseOwnFunction(); err != nil {
		return err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.rwMutex.Lock()
	defer r.rwMutex.Unlock()
	var closed P
	if r.pointer != closed {
		r.free(r.detach())
	}
	return nil
}

// detach closes the resource without freeing its object. The caller holds the lock.
func (r *resource[P]) detach() (pointer P) {
	r.cleanup.Stop()
	pointer, r.pointer = r.pointer, pointer
	return pointer
}

// await repeats a call that waits until it is done. The library's own cancellation is for ever, so
// short waits are what lets a context end one call and leave the next unharmed.
func await(ctx context.Context, call func(timeout C.int64_t) (done bool, err error)) error {
	const longestWait = 20 * time.Millisecond
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		if done, err := call(C.int64_t(longestWait.Microseconds())); done || err != nil {
			return err
		}
	}
}

// queue holds what the library gave in one batch, so that a loop may stop anywhere in it.
type queue[T any] []T

// pop gives the next item, fetching more if there is none.
func (q *queue[T]) pop(fetch func() ([]T, error)) (item T, ok bool, err error) {
	if len(*q) == 0 {
		if *q, err = fetch(); len(*q) == 0 {
			return item, false, err
		}
	}
	item, *q = (*q)[0], (*q)[1:]
	return item, true, nil
}

// sequence yields items until there is none, one fails, or one is the last. isLast may be nil.
func sequence[T any](next func() (T, bool, error), isLast func(T) bool) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for {
			item, ok, err := next()
			if err != nil {
				yield(item, err)
				return
			}
			if !ok || !yield(item, nil) || isLast != nil && isLast(item) {
				return
			}
		}
	}
}
