package headwater

import (
	"iter"
	"slices"
	"sync/atomic"
)

// loop is one `range` over results. While its body runs, it can explain the result that it was
// given, whatever other loops take meanwhile.
type loop struct {
	isOver atomic.Bool

	// The rest is guarded by the lock of the pipeline or cursor.
	serial uint64 // of the result in its body, else 0
	index  int
	copied bool // the library has let go of that result, so why and err are the answer
	why    *Explanation
	err    error
}

// loops knows which results of a pipeline or cursor can still be explained. Its owner's lock
// guards it.
type loops struct {
	serial  uint64 // counts attempts to take a result
	running []*loop
}

// results runs a loop. next takes the owner's lock, and calls advance and then give.
func results(next func(*loop) (Result, bool, error)) iter.Seq2[Result, error] {
	return func(yield func(Result, error) bool) {
		own := new(loop)
		defer own.isOver.Store(true)
		sequence(func() (Result, bool, error) { return next(own) }, nil)(yield)
	}
}

// advance notes that a loop has finished with its last result.
func (l *loops) advance(own *loop) {
	l.serial++
	own.serial, own.copied, own.why, own.err = 0, false, nil, nil
	l.running = slices.DeleteFunc(l.running, func(each *loop) bool { return each == own || each.isOver.Load() })
}

// copyExplanations must come before the library lets go of the results that loops are working on.
func (l *loops) copyExplanations(explain func(index int) (*Explanation, error)) {
	for _, other := range l.running {
		if !other.copied {
			other.why, other.err = explain(other.index)
			other.copied = true
		}
	}
}

func (l *loops) give(own *loop, result Result) Result {
	own.serial, own.index = l.serial, result.index
	result.loop, result.serial = own, l.serial
	l.running = append(l.running, own)
	return result
}

// why is stricter than the library, so that no program comes to depend on a batch's size.
func (l *loops) why(result Result, explain func(index int) (*Explanation, error)) (*Explanation, error) {
	own := result.loop
	if isInBody := own.serial == result.serial && !own.isOver.Load(); !isInBody && result.serial != l.serial {
		return nil, &Error{Code: ErrOutOfOrder, Message: result.ID.String() + " can only be explained before the next result is taken"}
	}
	if own.copied {
		return own.why, own.err
	}
	return explain(result.index)
}
