package headwater

// #include <headwater.h>
import "C"

import (
	"time"
	"unsafe"
)

// EventKind says what an [Event] reports. Skip kinds that you do not know.
type EventKind uint32

// The kinds of an [Event], with the fields that each sets.
const (
	EventStream    EventKind = C.HEADWATER_EVENT_STREAM    // Stream: comes before any of its rows
	EventInputs    EventKind = C.HEADWATER_EVENT_INPUTS    // Rows: each once, before its first result
	EventResult    EventKind = C.HEADWATER_EVENT_RESULT    // Explanation
	EventExpired   EventKind = C.HEADWATER_EVENT_EXPIRED   // Rows: these can cause nothing more
	EventWatermark EventKind = C.HEADWATER_EVENT_WATERMARK // Time: every earlier result has been sent
	EventRejected  EventKind = C.HEADWATER_EVENT_REJECTED  // Stream, Reason, Count: left out in all
	EventSnapshot  EventKind = C.HEADWATER_EVENT_SNAPSHOT  // Rows: these, and no others, are live
	EventEnd       EventKind = C.HEADWATER_EVENT_END       // the run finished
	EventGap       EventKind = C.HEADWATER_EVENT_GAP       // Message, Count: frames missed, if known

	// Stream, Partition, Time, EndTime: rows with these times may have been lost in a restart. A bound
	// that is not known is zero; a later event with the same Time gives EndTime.
	EventMissing EventKind = C.HEADWATER_EVENT_MISSING
	// Predecessor: the run before this one, whose live inputs are now void.
	EventPredecessor EventKind = C.HEADWATER_EVENT_PREDECESSOR
	// Message, Time: the run goes on with this SQL, from this watermark, which is zero if there was
	// none. After it an input that had expired may come again, and a stream's name may come with
	// other columns.
	EventChanged EventKind = C.HEADWATER_EVENT_CHANGED
)

func (k EventKind) String() string {
	return nameOf(k, "", "stream", "inputs", "result", "expired", "watermark", "rejected", "snapshot", "end", "gap",
		"missing", "predecessor", "changed")
}

// Event is a change to the live graph.
type Event struct {
	_ keyed

	Kind        EventKind
	Run         string // the run's random id
	Stream      *Stream
	Rows        []Row
	Explanation *Explanation
	Time        time.Time
	Reason      Reason
	Count       uint64
	Message     string
	Partition   uint32
	EndTime     time.Time
	Predecessor string
}

// nextEvents copies the reader's next batch of events, which is empty after a timeout.
func (c *streamCache) nextEvents(reader *C.headwater_reader, timeout C.int64_t) ([]Event, error) {
	var borrowed *C.headwater_event
	var count C.size_t
	if err := check(C.headwater_reader_next(reader, timeout, &borrowed, &count)); err != nil {
		return nil, err
	}
	copier, events := c.copier(), make([]Event, count)
	run := ""
	for i, from := range unsafe.Slice(borrowed, count) {
		if run != string(borrowText(from.run)) {
			run = goText(from.run)
		}
		events[i] = Event{
			Kind: EventKind(from.kind), Run: run, Stream: copier.stream(from.stream),
			Rows: copier.rows(from.rows, from.row_count), Explanation: copier.explanation(from.explanation),
			Reason: Reason(from.reason), Count: uint64(from.count), Message: goText(from.message),
			Partition: uint32(from.partition), Predecessor: goText(from.predecessor),
		}
		switch events[i].Kind {
		case EventWatermark, EventChanged:
			events[i].Time = timeOf(from.time)
		case EventMissing:
			events[i].Time, events[i].EndTime = timeOf(from.time), timeOf(from.end_time)
		}
	}
	return events, nil
}
