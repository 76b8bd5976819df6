package headwater_test

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"headwater.example/headwater"
)

func TestWhyNotReplaysWithTheFunctionsThatItIsGiven(t *testing.T) {
	archive := recorded(t)
	fails(t, errorOf(archive.WhyNot("peaks", "meter = 3")), headwater.ErrInvalidArgument, "twice")
	fails(t, errorOf(archive.WhyNot("peaks", "colour = 3", twice)), headwater.ErrInvalidSQL, "colour")
	equal(t, must(archive.WhyNot("peaks", "meter = 9", twice))[0].Kind.String(), "absent")

	finding := must(archive.WhyNot("peaks", "meter = 3", twiceAfter(runtime.GC), headwater.With("rows", 1)))[0]
	succeed(archive.Close())
	runtime.GC()
	equal(t, []any{finding.Kind, finding.View, finding.Condition, finding.Count, len(finding.Rows)},
		[]any{headwater.FindingDropped, "peaks", "max(twice(wh)) > 100", uint64(2), 1})
	equal(t, len(finding.Rows[0].Inputs), 20)
	contains(t, must(finding.Rows[0].Text()), "readings:")
	contains(t, must(finding.Text()), "> 100 was 6")
	contains(t, must(finding.JSON()), `{"finding":"dropped"`)
}

func TestAReplayNeedsARecording(t *testing.T) {
	archive := closing(t, must(headwater.OpenJournal(journal(t))))
	fails(t, errorOf(archive.WhyNot("totals", "meter = 3")), headwater.ErrNotFound, "record")
	fails(t, errorOf(archive.WhatIf(totalsQuery, time.Time{}, time.Time{})), headwater.ErrNotFound, "record")
	contains(t, must(archive.Summary("totals:1")).Notes[0], "traits")
}

func TestAPipelineSaysWhyNotAsItRuns(t *testing.T) {
	pipeline, source := open(t, peaks(20, 100), twice)
	fails(t, errorOf(pipeline.WhyNot()), headwater.ErrOutOfOrder, "watch")
	succeed(pipeline.Watch("peaks", "meter = 3"))
	pushSeconds(source, 5)
	equal(t, must(pipeline.WhyNot())[0].Kind, headwater.FindingWaiting)
	succeed(pipeline.Finish())
	equal(t, must(pipeline.WhyNot())[0].Kind, headwater.FindingDropped)
}

func TestASummarySaysWhatStandsOut(t *testing.T) {
	summary := must(recorded(t).Summary("peaks:1", twice))
	equal(t, summary.Notes, nil)
	equal(t, len(summary.Explanation.Inputs), 20)
	deciding, table := summary.Deciding[0], summary.Tables[0]
	equal(t, []string{deciding.View, deciding.Aggregate, ids(deciding.Inputs)}, []string{"peaks", "max(twice(wh))", "readings:140"})
	equal(t, []any{table.Table.Name, table.InputCount, table.FirstTime, table.LastTime}, []any{"readings", uint64(20), at(0), at(19)})
	equal(t, []any{table.Columns[2].Least, table.Columns[2].Greatest}, []any{int64(100), int64(119)})
	equal(t, table.Columns[3], headwater.ColumnSummary{Commonest: []any{"4.2"}, Counts: []uint64{20}})
	firmware := slices.IndexFunc(summary.Traits, func(each headwater.Trait) bool { return each.Column == "firmware" })
	equal(t, summary.Traits[firmware], headwater.Trait{Table: table.Table, Column: "firmware", Value: "4.2", Share: 1})
	contains(t, must(summary.Text()), "firmware")
	contains(t, must(summary.JSON()), `"share_elsewhere"`)
}

func TestAComparisonOutlivesItsJournal(t *testing.T) {
	archive := recorded(t)
	lower := closing(t, must(archive.WhatIf(peaks(20, 10), at(20), time.Time{}, twice)))
	higher := closing(t, must(archive.WhatIf(peaks(20, 250), time.Time{}, time.Time{}, twice)))
	fails(t, errorOf(archive.WhatIf("SELEC", time.Time{}, time.Time{}, twice)), headwater.ErrInvalidSQL)
	succeed(archive.Close())
	runtime.GC()

	equal(t, higher.Note(), "")
	added, removed := all(lower.Differences()), all(higher.Differences())
	equal(t, []any{len(added), added[0].IsAdded, must(added[0].Explanation.Result.Get("peak"))}, []any{1, true, int64(12)})
	equal(t, []any{len(removed), removed[0].IsAdded, must(removed[0].Explanation.Result.Get("peak"))}, []any{1, false, int64(238)})
	contains(t, must(added[0].Text()), "added")
	contains(t, must(removed[0].JSON()), `{"change":"removed"`)
	succeed(lower.Close())
	fails(t, firstError(lower.Differences()), headwater.ErrClosed)
}

func TestACursorKeepsTheFunctionsOfItsCondition(t *testing.T) {
	archive := recorded(t)
	cursor := closing(t, must(archive.ImpactWhere("readings", "twice(wh) = 250", twice)))
	runtime.GC()
	caused := all(cursor.Results())
	equal(t, []any{len(caused), caused[0].ID.String()}, []any{1, "peaks:2"})
	fails(t, errorOf(archive.ImpactWhere("nothing", "true")), headwater.ErrNotFound, "nothing")
}

func TestAFunctionCannotUseWhatIsReplayingIt(t *testing.T) {
	archive := recorded(t)
	var err error
	must(archive.WhyNot("peaks", "meter = 3", twiceAfter(func() { _, err = archive.Runs() })))
	fails(t, err, headwater.ErrOutOfOrder, "that is calling it")

	var comparison *headwater.Comparison
	err = nil
	comparison = closing(t, must(archive.WhatIf(peaks(20, 10), time.Time{}, time.Time{}, twiceAfter(func() {
		if comparison != nil {
			err = comparison.Close()
		}
	}))))
	all(comparison.Differences())
	fails(t, err, headwater.ErrOutOfOrder, "that is calling it")
}

func TestEmptyAnswersCannotBePrinted(t *testing.T) {
	fails(t, errorOf(headwater.Finding{}.Text()), headwater.ErrInvalidArgument)
	fails(t, errorOf(new(headwater.Summary).Text()), headwater.ErrInvalidArgument)
	fails(t, errorOf(headwater.Difference{}.Text()), headwater.ErrInvalidArgument)
}

func TestAQueryIsOutlinedAndItsRowsAreSampled(t *testing.T) {
	archive := recorded(t)
	equal(t, must(archive.Outline(""))[1].SQL, "")
	peaks := must(archive.Outline("peaks:1", twice))[1]
	equal(t, []any{peaks.Reads[0].Name, peaks.Window, peaks.Tested[0].Column}, []any{"readings", 20 * time.Second, "wh"})

	sample := must(archive.Sample("readings", "wh", at(1), at(2), twice))
	equal(t, []any{sample.Total, sample.Values[6], sample.Times[6].Equal(at(1))}, []any{uint64(7), 101.0, true})
	succeed(archive.SetProgress(func(share float64) bool { return share < 0.9 }))
	fails(t, errorOf(archive.Sample("readings", "wh", time.Time{}, time.Time{}, twice)), headwater.ErrCancelled, "cancelled")
	succeed(archive.SetProgress(nil))
	equal(t, must(archive.Sample("readings", "wh", time.Time{}, time.Time{}, twice)).Total, uint64(280))
}
