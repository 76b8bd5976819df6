package headwater

// #include <headwater.h>
import "C"

import "bytes"

// Change is what it would take for a run to go on from its checkpoint with other SQL.
type Change struct {
	OldQuery  Query
	Positions []byte // those of the checkpoint
	Report    string // for people: a line for each operator, which is kept or rebuilt
	Refusal   string // why the change cannot be made; "" if it can
	// IsBehind says that the run went on after the checkpoint, or has results to take. Restore it with
	// the old query, let it catch up, take its results, and change the checkpoint that it then saves.
	IsBehind bool

	c         resource[*C.headwater_change]
	functions functionSet
}

// OpenChange works out which operators keep their state. It takes the functions of both queries, and
// [With] for these:
//
//	journal      the run's journal. Give it if there is one
//	dialect      that of sql; by default the run's
//	reread       a journal in which you recorded a run of sql from the start, to stand in for the recording
//	start_empty  true to let an operator that cannot be rebuilt start without the earlier rows
func OpenChange(checkpoint []byte, sql string, options ...Option) (*Change, error) {
	change := new(Change)
	change.functions.caller = &change.c
	var made *C.headwater_change
	err := withFunctions(options, &change.functions, func(set *C.headwater_options) error {
		return check(C.headwater_change_open(cBytes(checkpoint), cText(sql), set, &made))
	})
	if err != nil {
		return nil, err
	}
	change.OldQuery, change.Positions = queryOf(made.old_query), bytes.Clone(borrowText(made.positions))
	change.Report, change.Refusal, change.IsBehind = goText(made.report), goText(made.refusal), made.is_behind != 0
	change.c.own(made, func(c *C.headwater_change) { C.headwater_change_free(c) })
	return change, nil
}

// Close frees the change.
func (g *Change) Close() error { return g.c.close() }

// OldTable gives the name that a table of the new query had, or "" if it is new.
func (g *Change) OldTable(table string) (name string, err error) {
	err = g.c.exclusive(func(c *C.headwater_change) error {
		name = goText(C.headwater_change_old_table(c, cText(table)))
		return nil
	})
	return name, err
}

// Apply makes the checkpoint from which a pipeline with the new SQL goes on as the same run. It
// changes no file, so the old run can be resumed until you store this in place of its own. A change
// that is refused is [ErrInvalidArgument]. One that is behind, or whose journal is being written, is
// [ErrOutOfOrder].
func (g *Change) Apply(positions []byte) (checkpoint []byte, err error) {
	err = g.c.exclusive(func(c *C.headwater_change) error {
		var made *C.headwater_checkpoint
		if err := check(C.headwater_change_apply(c, cBytes(positions), &made)); err != nil {
			return err
		}
		defer C.headwater_checkpoint_free(made)
		checkpoint = bytes.Clone(borrowText(made.bytes))
		return nil
	})
	return checkpoint, err
}
