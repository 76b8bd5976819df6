package headwater

// #include <headwater.h>
import "C"

import "iter"

// Cursor is some results of a [Journal], in the order of the feed.
type Cursor struct {
	c           resource[*C.headwater_cursor]
	streamCache streamCache
	loops       loops
	functions   *functionSet // those of its condition
}

func newCursor(made *C.headwater_cursor) *Cursor {
	cursor := new(Cursor)
	cursor.c.own(made, func(c *C.headwater_cursor) { C.headwater_cursor_free(c) })
	return cursor
}

// Close frees the cursor.
func (r *Cursor) Close() error { return r.c.close() }

// Results yields the results not yet taken. [ErrCorrupt] says where some may have been lost; loop
// again for the rest.
func (r *Cursor) Results() iter.Seq2[Result, error] {
	return results(func(own *loop) (result Result, ok bool, err error) {
		err = r.c.exclusive(func(c *C.headwater_cursor) error {
			r.loops.advance(own)
			r.loops.copyExplanations(r.whyLast)
			var borrowed *C.headwater_row
			if err := check(C.headwater_cursor_next(c, &borrowed)); borrowed == nil {
				return err
			}
			result, ok = r.loops.give(own, Result{Row: r.streamCache.copier().rows(borrowed, 1)[0], origin: r}), true
			return nil
		})
		return result, ok, err
	})
}

func (r *Cursor) explain(result Result) (why *Explanation, err error) {
	err = r.c.exclusive(func(*C.headwater_cursor) error {
		why, err = r.loops.why(result, r.whyLast)
		return err
	})
	return why, err
}

// whyLast explains the result that was taken last. The caller holds the lock.
func (r *Cursor) whyLast(int) (*Explanation, error) {
	return r.streamCache.explain(func(made **C.headwater_explanation) *C.headwater_error {
		return C.headwater_cursor_why(r.c.pointer, made)
	})
}
