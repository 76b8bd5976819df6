package headwater

// #include <headwater.h>
import "C"

import (
	"fmt"
	"reflect"
	"time"
)

// Option is a setting for the call that takes it, which refuses one that does not apply.
type Option struct {
	name     string
	value    any
	feed     *Feed
	function *function
}

// With sets one of the library's options by name, as in With("memory_limit", "64MiB"). The value
// is a string, a bool, a number or a [time.Duration].
func With(name string, value any) Option { return Option{name: name, value: value} }

// WithFeed makes a pipeline or a tracker send its live graph to the feed, unless that is nil.
func WithFeed(feed *Feed) Option { return Option{feed: feed} }

// withOptions runs a call that takes only named options.
func withOptions(options []Option, call func(*C.headwater_options) error) error {
	return withFunctions(options, nil, call)
}

// withFunctions runs a call that takes functions too, unless `functions` is nil.
func withFunctions(options []Option, functions *functionSet, call func(*C.headwater_options) error) error {
	return withProducerOptions(options, functions, func(set *C.headwater_options, feed *C.headwater_feed) error {
		if feed != nil {
			return &Error{Code: ErrUnknownOption, Message: "only a pipeline or a tracker takes a feed"}
		}
		return call(set)
	})
}

// withProducerOptions runs a call that takes a feed too.
func withProducerOptions(options []Option, functions *functionSet,
	call func(*C.headwater_options, *C.headwater_feed) error) error {
	var set *C.headwater_options
	if err := check(C.headwater_options_new(&set)); err != nil {
		return err
	}
	defer C.headwater_options_free(set)

	var feed *Feed
	for _, option := range options {
		var err error
		switch {
		case option.feed != nil:
			feed = option.feed
		case option.function != nil && functions == nil:
			err = &Error{Code: ErrUnknownOption, Message: "only a pipeline, a change or a question to a journal takes functions"}
		case option.function != nil:
			err = functions.add(set, *option.function)
		case option.name != "" || option.value != nil:
			err = setOption(set, option.name, option.value)
		}
		if err != nil {
			return err
		}
	}
	if feed == nil {
		return call(set, nil)
	}
	return feed.c.shared(func(feed *C.headwater_feed) error { return call(set, feed) })
}

func setOption(set *C.headwater_options, name string, setting any) error {
	if duration, ok := setting.(time.Duration); ok {
		setting = duration.Microseconds()
	}
	var text string
	switch value := reflect.ValueOf(setting); {
	case value.CanInt():
		return check(C.headwater_options_set_integer(set, cText(name), C.int64_t(value.Int())))
	case value.CanFloat():
		return check(C.headwater_options_set_double(set, cText(name), C.double(value.Float())))
	case value.CanUint():
		text = fmt.Sprint(value.Uint())
	case value.Kind() == reflect.Bool:
		text = fmt.Sprint(value.Bool())
	case value.Kind() == reflect.String:
		text = value.String()
	default:
		return &Error{Code: ErrInvalidOption, Message: fmt.Sprintf(
			"option %s is a %T, but must be a string, a bool, a number or a duration", name, setting)}
	}
	return check(C.headwater_options_set_text(set, cText(name), cText(text)))
}
