package headwater

// #include <headwater.h>
import "C"

import (
	"slices"
	"time"
)

// Pipeline is a running SQL query. It works inside your calls, which take turns.
type Pipeline struct {
	c           resource[*C.headwater_pipeline]
	streamCache streamCache
	streams     []*Stream
	plan        string
	warnings    []string
	functions   functionSet

	results    queue[Result]
	loops      loops
	rejections queue[Rejection]
	row        flatRow
}

// Open plans a query. It takes [WithFeed], [Scalar], [Aggregate], and [With] for these:
//
//	provenance       "off", "backward" or "forward"; by default forward with a feed, else backward
//	memory_limit     bytes of state, ancestry and what you have not taken; by default none
//	keep_results     false if only the feed needs them
//	keep_rejections  false if counts are enough
//	dialect          "headwater" or "flink"; by default headwater
func Open(sql string, options ...Option) (*Pipeline, error) {
	p := new(Pipeline)
	p.functions.caller = &p.c
	var made *C.headwater_pipeline
	err := withProducerOptions(options, &p.functions, func(set *C.headwater_options, feed *C.headwater_feed) error {
		return check(C.headwater_pipeline_open(cText(sql), set, feed, &made))
	})
	if err != nil {
		return nil, err
	}
	p.plan = goText(C.headwater_pipeline_plan(made))
	for {
		warning := C.headwater_pipeline_warning(made, C.size_t(len(p.warnings)))
		if warning.size == 0 {
			break
		}
		p.warnings = append(p.warnings, goText(warning))
	}
	copier := p.streamCache.copier()
	for {
		stream := C.headwater_pipeline_stream(made, C.size_t(len(p.streams)))
		if stream == nil {
			break
		}
		p.streams = append(p.streams, copier.stream(stream))
	}
	p.c.own(made, func(c *C.headwater_pipeline) { C.headwater_pipeline_free(c) })
	return p, nil
}

// Close frees the pipeline. Without [Pipeline.Finish], open windows are dropped and the feed gets
// no end.
func (p *Pipeline) Close() error {
	return p.c.close()
}

func (p *Pipeline) use(call func(*C.headwater_pipeline) error) error {
	return p.c.exclusive(call)
}

// Streams gives the query's tables and views.
func (p *Pipeline) Streams() []*Stream { return slices.Clone(p.streams) }

// Plan describes the operators and how long each holds its rows, for people.
func (p *Pipeline) Plan() string { return p.plan }

// Warnings points out SQL that runs but may not mean what it says, each with its line and column.
func (p *Pipeline) Warnings() []string { return slices.Clone(p.warnings) }

// TableOption gives an option of CREATE TABLE, or its default.
func (p *Pipeline) TableOption(table, name string) (setting string, err error) {
	err = p.use(func(c *C.headwater_pipeline) error {
		var text C.headwater_text
		err := check(C.headwater_pipeline_table_option(c, cText(table), cText(name), &text))
		setting = goText(text)
		return err
	})
	return setting, err
}

// Finish ends every table, which closes every window. Take the last results afterwards.
func (p *Pipeline) Finish() error {
	return p.use(func(c *C.headwater_pipeline) error { return check(C.headwater_pipeline_finish(c)) })
}

// Poll runs the timers, and gives the time until the next, which is negative if there is none.
// Sources not pushed since the last poll had nothing to read, as far as idle_timeout goes.
func (p *Pipeline) Poll() (wait time.Duration, err error) {
	var microseconds C.int64_t
	err = p.use(func(c *C.headwater_pipeline) error {
		return check(C.headwater_pipeline_poll(c, &microseconds))
	})
	return durationOf(microseconds), err
}

// SetClock replaces the host's clock for max_future and the timers, until you set it again.
func (p *Pipeline) SetClock(now time.Time) error {
	timestamp, err := timestampOf(now)
	if err != nil {
		return err
	}
	return p.use(func(c *C.headwater_pipeline) error {
		return check(C.headwater_pipeline_set_clock(c, timestamp))
	})
}

// Stats describes a table or a view at one moment.
type Stats struct {
	_ keyed

	RowsIn, RowsOut, RowsRejected int64
	BytesHeld                     int64
	Watermark                     time.Time // zero until set, and later than any row after the end
	LaggingPartition              int64     // of a table: the one that holds time back, else -1
	IsReplaying                   bool      // the pipeline was restored, and has yet to catch up with its journal
}

// Stats gives the counts of a table or a view.
func (p *Pipeline) Stats(stream string) (stats Stats, err error) {
	err = p.use(func(c *C.headwater_pipeline) (err error) {
		get := func(stat C.headwater_stat) int64 {
			var number C.int64_t
			if err == nil {
				err = check(C.headwater_pipeline_stat(c, cText(stream), stat, &number))
			}
			return int64(number)
		}
		stats = Stats{
			RowsIn:           get(C.HEADWATER_ROWS_IN),
			RowsOut:          get(C.HEADWATER_ROWS_OUT),
			RowsRejected:     get(C.HEADWATER_ROWS_REJECTED),
			BytesHeld:        get(C.HEADWATER_BYTES_HELD),
			Watermark:        timeOf(C.int64_t(get(C.HEADWATER_WATERMARK))),
			LaggingPartition: get(C.HEADWATER_LAGGING_PARTITION),
			IsReplaying:      get(C.HEADWATER_REPLAYING) != 0,
		}
		return err
	})
	return stats, err
}

// OldestInput gives the earliest input that a table still stores or a view can still reach, and
// its time. Both are zero if there is none.
func (p *Pipeline) OldestInput(stream string) (id ID, at time.Time, err error) {
	err = p.use(func(c *C.headwater_pipeline) error {
		var oldest C.headwater_id
		var timestamp C.int64_t
		err := check(C.headwater_pipeline_oldest_input(c, cText(stream), &oldest, &timestamp))
		if err == nil && oldest.stream != nil {
			id, at = p.streamCache.copier().id(oldest), timeOf(timestamp)
		}
		return err
	})
	return id, at, err
}
