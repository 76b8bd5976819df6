package headwater

// #include <headwater.h>
//
// void headwaterGoReleaseBatch(uintptr_t);
import "C"

import "runtime/cgo"

// A staged batch's buffers are reused, so a smaller one could keep far more memory than it fills.
const leastOwnedRows = 1024

// PushBatch is [Push] for rows that are in columns already, and the faster of the two.
func (s *Source) PushBatch(batch Batch) (taken int, err error) {
	staged := newStagedBatch(0)
	defer staged.done()
	if err := staged.addBatch(s.dropGenerated(batch), s.given); err != nil {
		return 0, err
	}
	return s.push(staged, nil)
}

// PushOwned is [Source.PushBatch], but cheaper with provenance on, as the pipeline may keep the
// columns' slices in place of a copy. They must not change until release is called.
//
// That happens once for each call, even one that fails, on a goroutine of its own, and at the latest
// when the pipeline is closed. If you will never reuse the slices, release may be nil.
func (s *Source) PushOwned(batch Batch, release func()) (taken int, err error) {
	owned := &ownedBatch{newStagedBatch(0), release}
	if err := owned.staged.addBatch(s.dropGenerated(batch), s.given); err != nil {
		owned.finalize()
		return 0, err
	}
	return s.push(owned.staged, owned)
}

// dropGenerated takes the generated columns out of a batch that has all the table's.
func (s *Source) dropGenerated(batch Batch) Batch {
	given := s.given.Columns
	if len(batch.Columns) != len(s.table.Columns) || len(batch.Columns) == len(given) {
		return batch
	}
	kept := make([]Column, 0, len(given))
	for i, column := range batch.Columns {
		if len(kept) < len(given) && s.table.Columns[i] == given[len(kept)] {
			kept = append(kept, column)
		}
	}
	batch.Columns = kept
	return batch
}

func (s *Source) pushStructs(writer *layout, rows strided) (int, error) {
	staged := newStagedBatch(rows.count)
	err := staged.addStructs(writer, rows)
	if err == nil && rows.count >= leastOwnedRows {
		return s.push(staged, &ownedBatch{staged: staged})
	}
	defer staged.done()
	if err != nil {
		return 0, err
	}
	return s.push(staged, nil)
}

// push offers the batch. If it is owned, it is finalized whatever happens.
func (s *Source) push(staged *stagedBatch, owned *ownedBatch) (int, error) {
	batch := staged.batch()
	var taken C.size_t
	err := s.use(func(c *C.headwater_pipeline) *C.headwater_error {
		if owned == nil {
			return C.headwater_pipeline_push(c, s.c, &batch, &taken)
		}
		owner := C.headwater_owner{
			size:     C.sizeof_headwater_owner,
			context:  C.uintptr_t(cgo.NewHandle(owned)),
			finalize: (*[0]byte)(C.headwaterGoReleaseBatch),
		}
		owned = nil // now the library finalizes it
		return C.headwater_pipeline_push_owned(c, s.c, &batch, &owner, &taken)
	})
	if owned != nil {
		owned.finalize()
	}
	if err == nil && taken < batch.row_count {
		err = ErrFull
	}
	return int(taken), err
}

// ownedBatch is a batch that the library may keep. cgo allows that for as long as it stays pinned.
type ownedBatch struct {
	staged  *stagedBatch
	release func()
}

func (b *ownedBatch) finalize() {
	b.staged.done()
	if b.release != nil {
		go b.release() // here the pipeline is locked, and a panic would unwind through C
	}
}

//export headwaterGoReleaseBatch
func headwaterGoReleaseBatch(context C.uintptr_t) {
	handle := cgo.Handle(context)
	handle.Value().(*ownedBatch).finalize()
	handle.Delete()
}
