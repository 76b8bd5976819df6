package headwater

// #include <headwater.h>
//
// void headwaterGoCall(uintptr_t, headwater_batch*, headwater_call*);
// void headwaterGoFinalize(uintptr_t);
import "C"

import (
	"fmt"
	"runtime"
	"runtime/cgo"
	"strings"
	"syscall"
	"weak"
)

// functionSet keeps functions alive for the object that the library calls them from.
type functionSet struct {
	functions []*function
	caller    caller
}

// caller is the resource whose lock is held while a function runs.
type caller interface {
	setCallbackThread(id int)
	abandon()
}

func (s *functionSet) add(set *C.headwater_options, f function) error {
	if err := f.inspect(); err != nil {
		return about("function "+f.name, err)
	}
	f.set = s
	s.functions = append(s.functions, &f)

	types := make([]C.headwater_type, len(f.arguments))
	for i, argument := range f.arguments {
		types[i] = C.headwater_type(argument.sql)
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	description := C.headwater_function{
		size:           C.sizeof_headwater_function,
		name:           pinnedText(&pinner, f.name),
		kind:           C.HEADWATER_SCALAR,
		result_type:    C.headwater_type(f.result.sql),
		argument_types: pin(&pinner, types),
		argument_count: C.size_t(len(types)),
		// A strong reference from C would keep a forgotten pipeline from ever being cleaned up.
		context:  C.uintptr_t(cgo.NewHandle(weak.Make(&f))),
		call:     (*[0]byte)(C.headwaterGoCall),
		finalize: (*[0]byte)(C.headwaterGoFinalize),
	}
	if f.isAggregate {
		description.kind = C.HEADWATER_AGGREGATE
	}
	return check(C.headwater_options_add_function(set, &description))
}

// pinnedText is cText for text that is passed inside a struct.
func pinnedText(pinner *runtime.Pinner, text string) C.headwater_text {
	borrowed := cText(strings.Clone(text))
	if text != "" {
		pinner.Pin(borrowed.data)
	}
	return borrowed
}

//export headwaterGoCall
func headwaterGoCall(context C.uintptr_t, arguments *C.headwater_batch, call *C.headwater_call) {
	f := cgo.Handle(context).Value().(weak.Pointer[function]).Value()
	f.set.caller.setCallbackThread(syscall.Gettid())
	staged := newStagedBatch(0)
	hasReturned := false
	defer func() {
		if cause := recover(); cause != nil {
			C.headwater_call_fail(call, cText(fmt.Sprint("panic: ", cause)))
		} else if !hasReturned {
			f.set.caller.abandon() // runtime.Goexit abandons the library in mid-call
		}
		staged.done()
		f.set.caller.setCallbackThread(0)
	}()

	answer := staged.begin(f.result.sql)
	if err := f.evaluate(borrowedColumns(arguments), int(arguments.row_count), answer); err != nil {
		C.headwater_call_fail(call, cText(err.Error()))
	} else {
		staged.add(answer)
		C.headwater_call_return(call, &staged.columns[0], C.size_t(answer.rows))
	}
	hasReturned = true
}

//export headwaterGoFinalize
func headwaterGoFinalize(context C.uintptr_t) { cgo.Handle(context).Delete() }

func (r *resource[P]) setCallbackThread(id int) { r.callbackThread.Store(int64(id)) }

func (r *resource[P]) abandon() { r.detach() }

// refuseOwnFunction turns a deadlock into an error. A callback has its thread to itself, so a
// caller on that thread is the callback.
func (r *resource[P]) refuseOwnFunction() error {
	if r.callbackThread.Load() == 0 {
		return nil
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if r.callbackThread.Load() == int64(syscall.Gettid()) {
		return &Error{Code: ErrOutOfOrder, Message: "a function must not use the pipeline or other object that is calling it"}
	}
	return nil
}
