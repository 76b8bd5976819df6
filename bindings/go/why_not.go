package headwater

// #include <headwater.h>
import "C"

// FindingKind says what became of a [Finding]'s rows.
type FindingKind uint32

// The kinds of a [Finding].
const (
	FindingResult    FindingKind = C.HEADWATER_FINDING_RESULT    // they match after all
	FindingDifferent FindingKind = C.HEADWATER_FINDING_DIFFERENT // the view has them, but they fail Condition
	FindingDropped   FindingKind = C.HEADWATER_FINDING_DROPPED   // by a WHERE, a HAVING, a rank or a pattern
	FindingUnmatched FindingKind = C.HEADWATER_FINDING_UNMATCHED // a join gave them no partner
	FindingRejected  FindingKind = C.HEADWATER_FINDING_REJECTED
	FindingWaiting   FindingKind = C.HEADWATER_FINDING_WAITING // in a window or join that is still open
	FindingAbsent    FindingKind = C.HEADWATER_FINDING_ABSENT  // the table had no candidate
)

func (k FindingKind) String() string {
	return nameOf(k, "", "result", "different", "dropped", "unmatched", "rejected", "waiting", "absent")
}

// Finding is what became of some of the candidates: the rows that might have led to a missing one.
type Finding struct {
	Kind      FindingKind
	View      string
	Condition string // the first AND term that they failed, as it was written; or ""
	Message   string // for people; it may be ""
	Count     uint64
	Rows      []*Explanation // the nearest misses, each with the values compared as its Result

	original *resource[*C.headwater_findings] // the library prints only its own copy
	index    int
}

// WhyNot replays the recording to say why the view has no row that passes a SQL condition. Findings
// nearest to the view come first. It takes the query's functions, and the option rows: the most to
// give for each finding, 10 by default.
func (j *Journal) WhyNot(view, condition string, options ...Option) ([]Finding, error) {
	var made *C.headwater_findings
	err := j.c.exclusiveWith(options, new(functionSet), func(c *C.headwater_journal, set *C.headwater_options) *C.headwater_error {
		return C.headwater_journal_why_not(c, cText(view), cText(condition), set, &made)
	})
	if err != nil {
		return nil, err
	}
	return j.streamCache.copier().findings(made), nil
}

// Watch asks what [Journal.WhyNot] does of the rows from now on, in place of any earlier question.
// It needs provenance, and changes no result. Its option is rows.
func (p *Pipeline) Watch(view, condition string, options ...Option) error {
	return withOptions(options, func(set *C.headwater_options) error {
		return p.use(func(c *C.headwater_pipeline) error {
			return check(C.headwater_pipeline_watch(c, cText(view), cText(condition), set))
		})
	})
}

// WhyNot gives what has become of the candidates of [Pipeline.Watch] since the last call, and what
// is waiting or absent now.
func (p *Pipeline) WhyNot() ([]Finding, error) {
	var made *C.headwater_findings
	err := p.use(func(c *C.headwater_pipeline) error { return check(C.headwater_pipeline_why_not(c, &made)) })
	if err != nil {
		return nil, err
	}
	return p.streamCache.copier().findings(made), nil
}

// findings copies them, and frees the original once the copies are unreachable.
func (c copier) findings(made *C.headwater_findings) []Finding {
	original := new(resource[*C.headwater_findings])
	findings := copyEach(made.findings, made.count, func(from C.headwater_finding) Finding {
		return Finding{
			Kind: FindingKind(from.kind), View: goText(from.view), Condition: goText(from.condition),
			Message: goText(from.message), Count: uint64(from.count),
			Rows: copyEach(from.rows, from.row_count, c.explanation), original: original,
		}
	})
	for i := range findings {
		findings[i].index = i
	}
	original.own(made, func(c *C.headwater_findings) { C.headwater_findings_free(c) })
	return findings
}

// Text is like [Explanation.Text]. It gives the finding as it was before any change of yours.
func (f Finding) Text(options ...Option) (string, error) { return printed(f.print, options...) }

// JSON is the same in the command's --format jsonl.
func (f Finding) JSON() (string, error) { return printed(f.print, asJSON) }

func (f Finding) print(printer *C.headwater_printer) error {
	if f.original == nil {
		return invalid("the finding did not come from WhyNot")
	}
	return f.original.exclusive(func(c *C.headwater_findings) error {
		return check(C.headwater_print_finding(printer, c, C.size_t(f.index)))
	})
}
