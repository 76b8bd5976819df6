package examples_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestExamples(t *testing.T) {
	directory := t.TempDir()
	build := exec.Command("go", "build", "-race", "-o", directory, "./pipeline", "./tracker", "./subscriber")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	start := func(t *testing.T, name string, arguments ...string) (wait func() string) {
		var output strings.Builder
		command := exec.CommandContext(ctx, filepath.Join(directory, name), arguments...)
		command.Stdout, command.Stderr = &output, os.Stderr
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		return func() string {
			if err := command.Wait(); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			return output.String()
		}
	}
	bySQL := start(t, "pipeline")()

	t.Run("the pipeline explains both blackouts", func(t *testing.T) {
		for part, want := range map[string]int{
			"blackouts:1: 9 meters were idle on 2026-01-02\n  readings:481: meter 0 used 0 Wh at 00:00\n": 1,
			"blackouts:2: 8 meters were idle on 2026-01-04\n":                                             1,
			" used 0 Wh ": (9 + 8) * 24,
			"\n":          (9+8)*24 + 2,
		} {
			if got := strings.Count(bySQL, part); got != want {
				t.Errorf("%q is printed %d times, want %d", part, got, want)
			}
		}
	})
	t.Run("the hand-written query gives the same results and inputs", func(t *testing.T) {
		if byHand := start(t, "tracker")(); byHand != bySQL {
			t.Errorf("by hand:\n%s\nby SQL:\n%s", byHand, bySQL)
		}
	})
	t.Run("the subscriber follows the pipeline", func(t *testing.T) {
		endpoint := "ipc://" + filepath.Join(directory, "feed")
		subscriber := start(t, "subscriber", endpoint)
		start(t, "pipeline", "-serve", endpoint)()
		want := "\"blackouts:1\" has 216 inputs\n\"blackouts:2\" has 192 inputs\nthe end, with 0 inputs live\n"
		if got := subscriber(); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	})
}
