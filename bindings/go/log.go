package headwater

// #include <headwater.h>
//
// void headwaterGoLog(uintptr_t, headwater_log_level, headwater_text);
// void headwaterGoFinalize(uintptr_t);
import "C"

import (
	"context"
	"log/slog"
	"runtime/cgo"
)

// SetLogger sends the process's messages to a logger: those that no call can return at once, such
// as that a subscriber was refused. With nil, as at the start, nothing is logged. Its handler must
// not call this package.
func SetLogger(logger *slog.Logger) error {
	if logger == nil {
		return check(C.headwater_set_logger(nil))
	}
	return check(C.headwater_set_logger(&C.headwater_logger{
		size:     C.sizeof_headwater_logger,
		context:  C.uintptr_t(cgo.NewHandle(logger)),
		log:      (*[0]byte)(C.headwaterGoLog),
		finalize: (*[0]byte)(C.headwaterGoFinalize),
	}))
}

//export headwaterGoLog
func headwaterGoLog(handle C.uintptr_t, level C.headwater_log_level, message C.headwater_text) {
	defer func() { _ = recover() }() // a panic must not unwind through the library
	own := slog.LevelInfo
	switch level {
	case C.HEADWATER_LOG_ERROR:
		own = slog.LevelError
	case C.HEADWATER_LOG_WARNING:
		own = slog.LevelWarn
	}
	cgo.Handle(handle).Value().(*slog.Logger).Log(context.Background(), own, goText(message))
}
