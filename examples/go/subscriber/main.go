// Subscriber follows the feed at a ZeroMQ endpoint or in a journal, until it ends or Ctrl-C.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"

	"headwater.example/headwater"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: subscriber ENDPOINT|DIRECTORY")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := follow(ctx, os.Args[1]); err != nil && !errors.Is(err, context.Canceled) {
		log.Fatal(err)
	}
}

func follow(ctx context.Context, address string) error {
	reader, err := headwater.OpenReader(address)
	if err != nil {
		return err
	}
	defer reader.Close()

	live := 0
	for event, err := range reader.Events(ctx) {
		if err != nil {
			return err
		}
		switch event.Kind {
		case headwater.EventSnapshot:
			live = len(event.Rows)
		case headwater.EventInputs:
			live += len(event.Rows)
		case headwater.EventExpired:
			live -= len(event.Rows)
		case headwater.EventResult:
			fmt.Printf("%q has %d inputs\n", event.Explanation.Result.ID, len(event.Explanation.Inputs))
		case headwater.EventGap:
			fmt.Printf("gap: %q\n", event.Message)
		case headwater.EventEnd:
			fmt.Printf("the end, with %d inputs live\n", live)
		}
	}
	return nil
}
