package headwater

// #include <headwater.h>
import "C"

// Stat names a figure of a table or a view, or of a run as a whole. docs/metrics.md says which has
// which. Times are in microseconds since 1970, as for time.UnixMicro.
type Stat uint32

// The figures.
const (
	StatRowsIn            Stat = C.HEADWATER_ROWS_IN
	StatRowsOut           Stat = C.HEADWATER_ROWS_OUT
	StatRowsRejected      Stat = C.HEADWATER_ROWS_REJECTED
	StatBytesHeld         Stat = C.HEADWATER_BYTES_HELD
	StatWatermark         Stat = C.HEADWATER_WATERMARK         // math.MinInt64 until set, and math.MaxInt64 after the end
	StatLaggingPartition  Stat = C.HEADWATER_LAGGING_PARTITION // of a table: the one that holds time back, else -1
	StatRejectedLate      Stat = C.HEADWATER_REJECTED_LATE
	StatRejectedFuture    Stat = C.HEADWATER_REJECTED_FUTURE
	StatRejectedMalformed Stat = C.HEADWATER_REJECTED_MALFORMED
	StatRejectedError     Stat = C.HEADWATER_REJECTED_ERROR
	StatResults           Stat = C.HEADWATER_RESULTS       // of an output
	StatLiveInputs        Stat = C.HEADWATER_LIVE_INPUTS   // of a feed: announced and not expired
	StatJournalBytes      Stat = C.HEADWATER_JOURNAL_BYTES // of a feed: its journal's segments, of all runs
	StatSubscribers       Stat = C.HEADWATER_SUBSCRIBERS   // of a feed
	StatNotedAt           Stat = C.HEADWATER_NOTED_AT      // of a run in a journal: when its figures last changed
	StatTrimmed           Stat = C.HEADWATER_TRIMMED       // of a run in a journal: 1 if retention has deleted its start
)

// Stat gives one figure of a table or a view, or of the whole if stream is "". One that it does not
// have is [ErrNotFound].
func (p *Pipeline) Stat(stream string, stat Stat) (int64, error) {
	var value C.int64_t
	err := p.use(func(c *C.headwater_pipeline) error {
		return check(C.headwater_pipeline_stat(c, cText(stream), C.headwater_stat(stat), &value))
	})
	return int64(value), err
}

// Stat is as [Pipeline.Stat].
func (t *Tracker) Stat(stream string, stat Stat) (int64, error) {
	var value C.int64_t
	err := t.c.shared(func(c *C.headwater_tracker) error {
		return check(C.headwater_tracker_stat(c, cText(stream), C.headwater_stat(stat), &value))
	})
	return int64(value), err
}

// Stat is as [Pipeline.Stat]. A feed has the figures of its pipeline or tracker too, and never waits
// for a call on that.
func (f *Feed) Stat(stream string, stat Stat) (int64, error) {
	var value C.int64_t
	err := f.c.shared(func(c *C.headwater_feed) error {
		return check(C.headwater_feed_stat(c, cText(stream), C.headwater_stat(stat), &value))
	})
	return int64(value), err
}

// Stat is as [Feed.Stat], from the figures that the run's feed left in the journal.
func (j *Journal) Stat(stream string, stat Stat) (int64, error) {
	var value C.int64_t
	err := j.c.exclusive(func(c *C.headwater_journal) error {
		return check(C.headwater_journal_stat(c, cText(stream), C.headwater_stat(stat), &value))
	})
	return int64(value), err
}
