package headwater

// #include <headwater.h>
import "C"

import "bytes"

// Save gives all that the pipeline needs to go on after a restart, with positions: any bytes that
// tell you where to read on from. Store it atomically. With a journal, save once before the first
// row. The checkpoint is nil until a restored pipeline has caught up with its journal.
func (p *Pipeline) Save(positions []byte) (checkpoint []byte, err error) {
	err = p.use(func(c *C.headwater_pipeline) error {
		// The library counts them all as taken, so the rest would be lost.
		if len(p.results) > 0 || len(p.rejections) > 0 {
			return &Error{Code: ErrOutOfOrder, Message: "take the rest of the results and rejections before saving"}
		}
		var saved *C.headwater_checkpoint
		if err := check(C.headwater_pipeline_save(c, cBytes(positions), &saved)); saved == nil {
			return err
		}
		defer C.headwater_checkpoint_free(saved)
		checkpoint = bytes.Clone(borrowText(saved.bytes))
		return nil
	})
	return checkpoint, err
}

// Restore is the first call on a pipeline with the same SQL. Then attach the feed's journal and
// other outlets, open the sources, and give each the rows that followed the checkpoint.
func (p *Pipeline) Restore(checkpoint []byte) (positions []byte, err error) {
	err = p.use(func(c *C.headwater_pipeline) error {
		var borrowed C.headwater_text
		err := check(C.headwater_pipeline_restore(c, cBytes(checkpoint), &borrowed))
		positions = bytes.Clone(borrowText(borrowed))
		return err
	})
	return positions, err
}

// Skip says that the source cannot give the rows that followed the checkpoint, which the feed
// reports as [EventMissing]. It gives the last row number that the source had used.
func (s *Source) Skip() (lastNumber uint64, err error) {
	var last C.uint64_t
	err = s.use(func(c *C.headwater_pipeline) *C.headwater_error {
		return C.headwater_pipeline_skip(c, s.c, &last)
	})
	return uint64(last), err
}
