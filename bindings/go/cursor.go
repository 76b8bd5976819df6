package headwater

// #include <headwater.h>
import "C"

import "iter"

// Cursor is some results of a [Journal], in the order of the feed.
type Cursor struct {
	c       resource[*C.headwater_cursor]
	catalog catalog
	turn    uint64 // counts attempts to take a result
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
	return sequence(func() (result Result, ok bool, err error) {
		err = r.c.alone(func(c *C.headwater_cursor) error {
			r.turn++
			var lent *C.headwater_row
			if err := check(C.headwater_cursor_next(c, &lent)); lent == nil {
				return err
			}
			result, ok = Result{Row: r.catalog.copier().rows(lent, 1)[0], origin: r, turn: r.turn}, true
			return nil
		})
		return result, ok, err
	}, nil)
}

func (r *Cursor) explain(result Result) (why *Explanation, err error) {
	err = r.c.alone(func(c *C.headwater_cursor) error {
		if err := result.checkTurn(r.turn); err != nil {
			return err
		}
		why, err = r.catalog.explain(func(made **C.headwater_explanation) *C.headwater_error {
			return C.headwater_cursor_why(c, made)
		})
		return err
	})
	return why, err
}
