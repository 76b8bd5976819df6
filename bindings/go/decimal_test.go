package headwater_test

import (
	"database/sql"
	"encoding/json"
	"testing"
	"time"

	"headwater.example/headwater"
)

const salesQuery = `CREATE TABLE sales (ts TIMESTAMP, price DECIMAL(6, 2)) WITH (event_time = 'ts');
SELECT price FROM sales`

type sale struct {
	At    time.Time `headwater:"ts,event_time"`
	Price string    `headwater:",decimal(6,2)"`
}

func TestEveryPushRoundsADecimal(t *testing.T) {
	type numbered struct {
		Ts     time.Time
		Price  sql.NullString
		Offset uint64 `headwater:",number"`
	}
	pipeline, source := open(t, salesQuery)
	must(headwater.Push(source, sale{at(1), "-12.5"}))
	must(headwater.Push(source, numbered{at(1), sql.NullString{String: "2", Valid: true}, 40}))
	must(headwater.Push(source, numbered{Ts: at(1), Offset: 41}))
	must(headwater.Push(source, sale{at(1), "3.006"}, sale{at(1), "4"}))
	must(source.PushBatch(headwater.Batch{Columns: []headwater.Column{
		{Values: []time.Time{at(1), at(1)}},
		{Values: []string{"", "5.5"}, Nulls: []bool{true, false}},
	}}))
	var prices []any
	for _, result := range all(pipeline.Results()) {
		prices = append(prices, must(result.Get("price")))
	}
	equal(t, prices, []any{"-12.50", "2.00", nil, "3.01", "4.00", nil, "5.50"})

	type inexact struct {
		Ts    time.Time
		Price float64
	}
	fails(t, errorOf(headwater.Push(source, inexact{at(1), 1.5})), headwater.ErrInvalidArgument, "price", "DECIMAL")
}

func TestADecimalThatDoesNotFitIsRejected(t *testing.T) {
	pipeline, source := open(t, salesQuery)
	rows := []sale{{at(1), "10000"}, {at(1), "cheap"}, {at(1), "+099999."}}
	must(headwater.Push(source, rows...))
	var rejected []sale
	for _, rejection := range all(pipeline.Rejections()) {
		var row sale
		succeed(rejection.Row.Scan(&row))
		rejected = append(rejected, row)
		contains(t, string(must(json.Marshal(rejection.Row))), row.Price)
	}
	equal(t, rejected, rows)
}

func TestAFeedKeepsADecimalsDigits(t *testing.T) {
	feed, reader := watched(t)
	pipeline, source := open(t, salesQuery, headwater.WithFeed(feed))
	must(headwater.Push(source, sale{at(1), "-12.5"}))
	succeed(pipeline.Finish())
	var why *headwater.Explanation
	for _, event := range all(reader.Events(withDeadline(t))) {
		if event.Kind == headwater.EventResult {
			why = event.Explanation
		}
	}
	column := why.Inputs[0].Stream.Columns[1]
	equal(t, column, headwater.Field{Name: "price", Type: headwater.TypeDecimal, Precision: 6, Scale: 2})
	equal(t, column.String(), "price DECIMAL(6, 2)")
	var result struct{ Price *json.Number }
	succeed(why.Result.Scan(&result))
	equal(t, *result.Price, "-12.50")
	contains(t, must(why.Text()), "-12.50")
	contains(t, must(why.JSON()), `"price":-12.50`)
	contains(t, string(must(json.Marshal(why.Result))), `"price":-12.50`)
}

func TestATrackerTakesJustADecimalsScale(t *testing.T) {
	tracker := closing(t, must(headwater.OpenTracker()))
	sales := must(headwater.DeclareTable[sale](tracker, "sales", 0))
	totals := must(headwater.DeclareOutput[sale](tracker, "totals"))
	fails(t, errorOf(sales.Input(sale{at(1), "1.5"})), headwater.ErrInvalidArgument, "price")
	inputs := must(sales.Input(sale{at(1), "1.50"}))
	defer headwater.Release(inputs...)
	results := must(totals.EmitTraced(headwater.Derived[sale]{
		Value: sale{at(1), "-3.00"}, Time: at(1), Parents: []headwater.Handle{inputs[0].Handle},
	}))
	defer headwater.Release(results...)
	why := must(tracker.Why(results[0].Handle))
	equal(t, why.Result.Stream.Columns[1].String(), "price DECIMAL(6, 2)")
	equal(t, why.Result.Values(), []any{at(1), "-3.00"})
	equal(t, why.Inputs[0].Values(), []any{at(1), "1.50"})
}

func TestADecimalTagIsChecked(t *testing.T) {
	type notText struct {
		Price float64 `headwater:",decimal(6,2)"`
	}
	type noScale struct {
		Price string `headwater:",decimal(6)"`
	}
	type tooWide struct {
		Price string `headwater:",decimal(39,2)"`
	}
	tracker := closing(t, must(headwater.OpenTracker()))
	fails(t, errorOf(headwater.DeclareView[notText](tracker, "a")), headwater.ErrInvalidArgument, "float64")
	fails(t, errorOf(headwater.DeclareView[noScale](tracker, "b")), headwater.ErrInvalidArgument, "decimal(p,s)")
	fails(t, errorOf(headwater.DeclareView[tooWide](tracker, "c")), headwater.ErrInvalidArgument, "38")
}
