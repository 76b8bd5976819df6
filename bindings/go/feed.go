package headwater

// #include <headwater.h>
import "C"

import "context"

// Feed carries the live graph of one pipeline or tracker, which is given it by [WithFeed]. Attach
// its outlets before the first row.
type Feed struct {
	c resource[*C.headwater_feed]
}

// NewFeed makes a feed with no outlets.
func NewFeed(options ...Option) (*Feed, error) {
	feed := new(Feed)
	return orNil(feed, feed.c.open(options, func(set *C.headwater_options, made **C.headwater_feed) error {
		return check(C.headwater_feed_new(set, made))
	}, func(c *C.headwater_feed) { C.headwater_feed_free(c) }))
}

// Close frees the feed. Its outlets stop once its pipeline or tracker is closed too.
func (f *Feed) Close() error { return f.c.close() }

// Serve serves subscribers at a ZeroMQ endpoint, each at its own pace. It gives the endpoint with
// any wildcard port filled in.
func (f *Feed) Serve(endpoint string, options ...Option) (bound string, err error) {
	return f.attach(options, func(c *C.headwater_feed, set *C.headwater_options, text *C.headwater_text) error {
		return check(C.headwater_feed_serve(c, cText(endpoint), set, text))
	})
}

// Publish sends frames on a plain PUB socket, which drops what a subscriber cannot take.
func (f *Feed) Publish(endpoint string, options ...Option) (bound string, err error) {
	return f.attach(options, func(c *C.headwater_feed, set *C.headwater_options, text *C.headwater_text) error {
		return check(C.headwater_feed_publish(c, cText(endpoint), set, text))
	})
}

// Journal writes every frame to a directory before a subscriber sees it. The notice says what had
// to be repaired on opening, if anything. With the option record, a length of event time, it also
// keeps the recording that [Journal.WhyNot] and others replay; record_size bounds that in bytes.
func (f *Feed) Journal(directory string, options ...Option) (notice string, err error) {
	return f.attach(options, func(c *C.headwater_feed, set *C.headwater_options, text *C.headwater_text) error {
		return check(C.headwater_feed_journal(c, cText(directory), set, text))
	})
}

// Replay gives the feed an existing journal to serve, in place of a pipeline or a tracker.
func (f *Feed) Replay(directory string, options ...Option) error {
	_, err := f.attach(options, func(c *C.headwater_feed, set *C.headwater_options, _ *C.headwater_text) error {
		return check(C.headwater_feed_replay(c, cText(directory), set))
	})
	return err
}

// Run gives the id of the feed's run, within which a result's id is unique. Ask after attaching the
// journal, through which a restored pipeline keeps its run.
func (f *Feed) Run() (string, error) {
	return f.attach(nil, func(c *C.headwater_feed, _ *C.headwater_options, text *C.headwater_text) error {
		return check(C.headwater_feed_run(c, text))
	})
}

func (f *Feed) attach(options []Option,
	call func(*C.headwater_feed, *C.headwater_options, *C.headwater_text) error) (answer string, err error) {
	err = withOptions(options, func(set *C.headwater_options) error {
		return f.c.shared(func(c *C.headwater_feed) error {
			var text C.headwater_text
			err := call(c, set, &text)
			answer = goText(text)
			return err
		})
	})
	return answer, err
}

// WaitForSubscribers waits until so many subscribers are being served.
func (f *Feed) WaitForSubscribers(ctx context.Context, count int) error {
	return f.await(ctx, func(c *C.headwater_feed, timeout C.int64_t, reached *C.uint8_t) error {
		return check(C.headwater_feed_wait_for_subscribers(c, C.size_t(max(count, 0)), timeout, reached))
	})
}

// Drain waits until the journal and the subscribers that are being served have caught up with the
// producer, and reports an outlet's failure.
func (f *Feed) Drain(ctx context.Context) error {
	return f.await(ctx, func(c *C.headwater_feed, timeout C.int64_t, reached *C.uint8_t) error {
		return check(C.headwater_feed_drain(c, timeout, reached))
	})
}

func (f *Feed) await(ctx context.Context, call func(*C.headwater_feed, C.int64_t, *C.uint8_t) error) error {
	return await(ctx, func(timeout C.int64_t) (bool, error) {
		var reached C.uint8_t
		err := f.c.shared(func(c *C.headwater_feed) error { return call(c, timeout, &reached) })
		return reached != 0, err
	})
}

// Cancel ends all waiting for subscribers, now and later, with [ErrCancelled]. It is what frees a
// push that a lossless subscriber holds up: context.AfterFunc(ctx, feed.Cancel).
func (f *Feed) Cancel() {
	_ = f.c.shared(func(c *C.headwater_feed) error {
		C.headwater_feed_cancel(c)
		return nil
	})
}

// GenerateKeys makes a pair for the options secret_key, server_key and allowed_keys.
func GenerateKeys() (public, secret string, err error) {
	var keys [2][C.HEADWATER_KEY_SIZE]C.char
	if err := check(C.headwater_keygen(&keys[0][0], &keys[1][0])); err != nil {
		return "", "", err
	}
	return C.GoString(&keys[0][0]), C.GoString(&keys[1][0]), nil
}
