package headwater

// #include <headwater.h>
import "C"

import (
	"errors"
	"fmt"
)

// Code is a kind of failure. Test for one with [errors.Is]. Later libraries may add more.
type Code uint32

// The codes of an [Error].
const (
	ErrInvalidArgument Code = C.HEADWATER_INVALID_ARGUMENT
	ErrOutOfOrder      Code = C.HEADWATER_OUT_OF_ORDER // the call is not allowed now
	ErrUnknownOption   Code = C.HEADWATER_UNKNOWN_OPTION
	ErrInvalidOption   Code = C.HEADWATER_INVALID_OPTION
	ErrInvalidSQL      Code = C.HEADWATER_INVALID_SQL
	ErrNotFound        Code = C.HEADWATER_NOT_FOUND
	ErrLimit           Code = C.HEADWATER_LIMIT // memory_limit, or one that the message states
	ErrOutOfMemory     Code = C.HEADWATER_OUT_OF_MEMORY
	ErrIO              Code = C.HEADWATER_IO
	ErrCorrupt         Code = C.HEADWATER_CORRUPT
	ErrCancelled       Code = C.HEADWATER_CANCELLED   // by Feed.Cancel; a context gives its own error
	ErrUnsupported     Code = C.HEADWATER_UNSUPPORTED // the library was built without the feature
	ErrInternal        Code = C.HEADWATER_INTERNAL
)

var (
	// ErrClosed is the error of a call after Close, and of using a released [Handle].
	ErrClosed = errors.New("headwater: already closed or released")
	// ErrFull says that a push stopped at memory_limit, and that taking the results and
	// rejections will make room for the rest.
	ErrFull = errors.New("headwater: memory_limit reached: take the results, then push the rest")
)

func (c Code) Error() string {
	return "headwater: " + nameOf(c, "", "invalid argument", "out of order", "unknown option",
		"invalid option", "invalid SQL", "not found", "limit reached", "out of memory",
		"input or output failed", "corrupt data", "cancelled", "unsupported", "internal error")
}

// Error is a failure with a message that names its cause.
type Error struct {
	_ keyed

	Code    Code
	Message string
}

func (e *Error) Error() string { return "headwater: " + e.Message }

// Unwrap gives the code.
func (e *Error) Unwrap() error { return e.Code }

// check takes over the error of a C call.
func check(failure *C.headwater_error) error {
	if failure == nil {
		return nil
	}
	defer C.headwater_error_free(failure)
	return &Error{Code: Code(C.headwater_error_code(failure)), Message: goText(C.headwater_error_message(failure))}
}

func invalid(format string, arguments ...any) *Error {
	return &Error{Code: ErrInvalidArgument, Message: fmt.Sprintf(format, arguments...)}
}

// about says which column or function a failure concerns.
func about(subject string, err error) error {
	if failure, ok := err.(*Error); ok {
		return &Error{Code: failure.Code, Message: subject + ": " + failure.Message}
	}
	return err
}

// nameOf spells a constant, also one that is newer than this package.
func nameOf[T ~uint32](constant T, names ...string) string {
	if uint64(constant) < uint64(len(names)) && names[constant] != "" {
		return names[constant]
	}
	return fmt.Sprintf("%T(%d)", constant, uint32(constant))
}
