package headwater

// #include <headwater.h>
import "C"

import (
	"bytes"
	"context"
	"iter"
	"slices"
	"sync/atomic"
)

// Reader follows a feed. It gives either events or frames, not both.
type Reader struct {
	c           resource[*C.headwater_reader]
	streamCache streamCache
	events      queue[Event]

	hasManyRuns bool // a publisher may start another after the end
	isOver      atomic.Bool
}

// OpenReader follows a ZeroMQ endpoint or a journal's directory, which need not exist yet.
func OpenReader(address string, options ...Option) (*Reader, error) {
	return newReader(options, func(set *C.headwater_options, made **C.headwater_reader) error {
		return check(C.headwater_reader_open(cText(address), set, made))
	})
}

// AttachReader follows the feed from this process. It is an outlet, and keeps each frame until you
// read it.
func (f *Feed) AttachReader(options ...Option) (*Reader, error) {
	return newReader(options, func(set *C.headwater_options, made **C.headwater_reader) error {
		return f.c.shared(func(c *C.headwater_feed) error { return check(C.headwater_reader_attach(c, set, made)) })
	})
}

func newReader(options []Option, open func(*C.headwater_options, **C.headwater_reader) error) (*Reader, error) {
	reader := new(Reader)
	reader.hasManyRuns = slices.ContainsFunc(options, func(option Option) bool {
		return option.name == "published" && option.value != false
	})
	return orNil(reader, reader.c.open(options, open, func(c *C.headwater_reader) { C.headwater_reader_free(c) }))
}

// Close frees the reader. A loop that is waiting on it gets [ErrClosed].
func (r *Reader) Close() error { return r.c.close() }

// Events yields events as they come, up to and including [EventEnd]. If the context ends first it
// yields that error, and a later loop misses nothing.
func (r *Reader) Events(ctx context.Context) iter.Seq2[Event, error] {
	return follow(ctx, r, func(c *C.headwater_reader, timeout C.int64_t) (Event, bool, error) {
		return r.events.pop(func() ([]Event, error) { return r.streamCache.nextEvents(c, timeout) })
	}, func(event Event) bool { return event.Kind == EventEnd })
}

// Frame is some events, encoded for a bus of your own. A [Decoder] reads it.
type Frame struct {
	_ keyed

	Bytes      []byte // under 512 KiB
	Run        string
	Sequence   uint64
	IsSnapshot bool // it restates what came before frame Sequence, and uses up no number
	IsEnd      bool
}

// Frames is [Reader.Events] without the decoding.
func (r *Reader) Frames(ctx context.Context) iter.Seq2[Frame, error] {
	return follow(ctx, r, func(c *C.headwater_reader, timeout C.int64_t) (Frame, bool, error) {
		var borrowed C.headwater_frame
		if err := check(C.headwater_reader_next_frame(c, timeout, &borrowed)); err != nil || borrowed.bytes.size == 0 {
			return Frame{}, false, err
		}
		return Frame{
			Bytes: bytes.Clone(borrowText(borrowed.bytes)), Run: goText(borrowed.run), Sequence: uint64(borrowed.sequence),
			IsSnapshot: borrowed.is_snapshot != 0, IsEnd: borrowed.is_end != 0,
		}, true, nil
	}, func(frame Frame) bool { return frame.IsEnd })
}

func follow[T any](ctx context.Context, r *Reader,
	next func(*C.headwater_reader, C.int64_t) (T, bool, error), isLast func(T) bool) iter.Seq2[T, error] {
	return sequence(func() (item T, ok bool, err error) {
		err = await(ctx, func(timeout C.int64_t) (bool, error) {
			err := r.c.exclusive(func(c *C.headwater_reader) (err error) {
				if !r.isOver.Load() {
					item, ok, err = next(c, timeout)
					r.isOver.Store(ok && isLast(item) && !r.hasManyRuns)
				}
				return err
			})
			return ok || r.isOver.Load(), err
		})
		return item, ok, err
	}, isLast)
}

// Decoder turns the frames that you carried over your own bus back into events.
type Decoder struct {
	reader *Reader
}

// NewDecoder makes a decoder that has seen no frame.
func NewDecoder(options ...Option) (*Decoder, error) {
	reader, err := newReader(options, func(set *C.headwater_options, made **C.headwater_reader) error {
		return check(C.headwater_reader_new(set, made))
	})
	return orNil(&Decoder{reader}, err)
}

// Close frees the decoder.
func (d *Decoder) Close() error { return d.reader.Close() }

// Decode gives the events that a frame completes, with an error those that came before it.
// Repeated frames are dropped, and missing ones become an [EventGap].
func (d *Decoder) Decode(frame []byte) (events []Event, err error) {
	err = d.reader.c.exclusive(func(c *C.headwater_reader) error {
		if err := check(C.headwater_reader_put_frame(c, cBytes(frame))); err != nil {
			return err
		}
		for {
			more, err := d.reader.streamCache.nextEvents(c, 0)
			if len(more) == 0 {
				return err
			}
			events = append(events, more...)
		}
	})
	return events, err
}
