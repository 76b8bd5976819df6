package headwater_test

import (
	"bufio"
	"io"
	"log/slog"
	"strings"
	"testing"

	"headwater.example/headwater"
)

func TestAnExplanationIsWrittenAsTheCommandDoes(t *testing.T) {
	pipeline, source := open(t, totalsQuery)
	must(headwater.Push(source, reading{at(1), 7, 5}))
	succeed(pipeline.Finish())
	var why *headwater.Explanation
	for result, err := range pipeline.Results() {
		why = must(must(result, err).Why())
	}
	const want = `{"id":"totals:1","time":"1970-01-01T00:00:09.999999Z","row":{"meter":7,"wh":5},"inputs":[` +
		`{"id":"readings:1","time":"1970-01-01T00:00:01Z","row":{"ts":"1970-01-01T00:00:01Z","meter":7,"wh":5}}]`
	if got := must(why.JSON()); !strings.HasPrefix(got, want) || !strings.HasSuffix(got, "}") {
		t.Errorf("JSON is %s", got)
	}
	if got := must(why.Text()); !strings.HasPrefix(got, "totals:1") || !strings.Contains(got, "readings:1") {
		t.Errorf("the text is %s", got)
	}
	why.Inputs = nil
	if _, err := why.Text(); err == nil {
		t.Error("a parent from elsewhere was printed")
	}
}

func TestARejectionCarriesItsRow(t *testing.T) {
	pipeline, source := open(t, totalsQuery)
	must(headwater.Push(source, reading{at(30), 1, 1}))
	must(headwater.Push(source, reading{at(2), 7, 5}))
	if row := all(pipeline.Rejections())[0].Row; row.ID.Number != 2 || must(row.Get("meter")) != int64(7) {
		t.Errorf("the row is %v", row)
	}
}

func TestALoggerHearsOfASubscriber(t *testing.T) {
	heard, said := io.Pipe()
	succeed(headwater.SetLogger(slog.New(slog.NewTextHandler(said, nil))))
	defer headwater.SetLogger(nil)
	defer heard.Close()
	endpoint := must(closing(t, must(headwater.NewFeed())).Serve("tcp://127.0.0.1:*"))
	closing(t, must(headwater.OpenReader(endpoint)))
	if line := must(bufio.NewReader(heard).ReadString('\n')); !strings.Contains(line, "level=INFO") || !strings.Contains(line, endpoint) {
		t.Errorf("it heard %s", line)
	}
}
