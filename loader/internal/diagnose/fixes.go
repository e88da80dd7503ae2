package diagnose

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/coltype"
	"github.com/stagelift/stagelift/loader/internal/infer"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/job"
	"github.com/stagelift/stagelift/loader/internal/problem"
	"github.com/stagelift/stagelift/loader/internal/spelling"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
)

// Fix is a change of the model that gets past one cause.
type Fix struct {
	Label string
	Model model.Model
	// Flag is the one with which a problem's advice says the same, if there is one.
	Flag string
}

type fixer struct {
	*job.Job
	fixes []Fix
}

// Fixes proposes ways past a cause, those that keep every row first.
func Fixes(j *job.Job, c problem.Cause) []Fix {
	f := &fixer{Job: j}
	if i := slices.IndexFunc(j.Model.Columns, func(m model.Column) bool { return m.Stored() == c.Column }); i >= 0 {
		f.forColumn(i, c)
	} else {
		f.forFile(c)
	}
	if j.Model.Mode == model.Overwrite || c.Cause == job.NewColumn {
		return f.fixes
	}
	if c.Problems[0].Record != nil && j.Model.OnError != model.SkipRow {
		f.add("skip all bad rows (sets on_error: skip-row)", "--on-error", func(m *model.Model) { m.OnError = model.SkipRow })
	}
	if j.Model.OnError == "" || j.Model.OnError == model.Abort {
		f.add("skip all bad files (sets on_error: skip-file)", "--on-error", func(m *model.Model) { m.OnError = model.SkipFile })
	}
	return f.fixes
}

func (f *fixer) add(label, flag string, change func(*model.Model)) {
	m := f.Model.Clone()
	if m.OnError == model.SkipRow && f.Spent.Load() && f.Table.HasLineage() == f.Table.Exists && !m.NoLineage {
		m.Mode, m.Reload = model.Incremental, true // The files are in the table in part, so their rows are replaced.
	}
	change(&m)
	f.fixes = append(f.fixes, Fix{label, m, flag})
}

// forEncoding offers other encodings for the files that need one. Those that read well stay out of that load.
func (f *fixer) forEncoding(c problem.Cause) {
	others := slices.ContainsFunc(f.Readable(), func(it *inspect.Item) bool { return !slices.Contains(c.Files, it.Path) })
	encodings := []string{"windows-1252"}
	switch p := c.Problems[0]; {
	case strings.Contains(p.Next, "--encoding utf-8"):
		encodings = []string{"utf-8"}
	case p.Line != nil && *p.Line == 1:
		encodings = append(encodings, "utf-16")
	}
	which := words.Count(len(c.Files), "file")
	if len(c.Files) == 1 {
		which = path.Base(c.Files[0])
	}
	for _, encoding := range encodings {
		switch {
		case strings.EqualFold(f.Model.Format.Encoding, encoding):
		case !others:
			f.add("read all files as "+encoding, "--encoding", func(m *model.Model) { m.Format.Encoding = encoding })
		case f.Model.Mode != model.Overwrite:
			f.add("load only "+which+", as "+encoding+" (sets the pattern)", "--encoding", func(m *model.Model) {
				m.Format.Encoding, m.Pattern = encoding, job.PatternOf(c.Files)
			})
		}
	}
}

func (f *fixer) forFile(c problem.Cause) {
	switch p := c.Problems[0]; {
	case c.Cause == job.NewColumn:
		f.add("add new columns to the table", "--new-columns add", func(m *model.Model) { m.NewColumns = "add" })
		f.add("load without new columns", "--new-columns ignore", func(m *model.Model) { m.NewColumns = "ignore" })
	case f.Model.Format.Options != "": // They take the place of every setting below.
	case c.Cause == job.OtherEncoding:
		f.forEncoding(c)
	case strings.Contains(p.Next, "--quote"), strings.Contains(p.Raw, `\"`):
		if strings.Contains(p.Raw+p.Next, `\"`) && f.Model.Format.Escape == "" {
			f.add(`read \" as a quote`, "--escape", func(m *model.Model) { m.Format.Escape = `\` })
		}
		f.add("read quotes as plain text", "--quote", func(m *model.Model) { m.Format.Quote = "none" })
	case strings.Contains(p.Next, "--no-header"):
		f.add("the first line is a header", "--header", func(m *model.Model) { m.Format.Header = new(true) })
		f.add("the first line is data", "--no-header", func(m *model.Model) { m.Format.Header = new(false) })
	}
}

func (f *fixer) forColumn(i int, c problem.Cause) {
	column := f.Model.Columns[i]
	t := cmp.Or(f.Columns[i].Type, sqlgen.TypeOf(column)) // The table's type goes before the model's.
	var values []string
	for _, p := range c.Problems {
		if v := strings.TrimSpace(*p.Value); len(values) < 1000 && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	buckets := infer.Of(values)
	own := infer.Choose(buckets, infer.Hints{DateOrder: f.Model.DateOrder, Decimal: column.Decimal})
	retype := func(label string, to coltype.Type, also func(*model.Column)) {
		existing, inTable := f.Table.Column(c.Column)
		if to == t || inTable && f.Model.Mode != model.Overwrite && !existing.Type.Holds(to) && !job.CanWiden(existing.Type, to) {
			return
		}
		if inTable {
			label += " (changes the table's column)"
		}
		f.add(label, "--widen", func(m *model.Model) {
			m.Columns[i].Type, m.Widen = to.String(), m.Widen || inTable
			also(&m.Columns[i])
		})
	}
	addFormats := func(formats []string) func(*model.Column) {
		return func(c *model.Column) {
			c.Format = append(c.Format, slices.DeleteFunc(slices.Clone(formats), func(s string) bool { return slices.Contains(c.Format, s) })...)
		}
	}
	switch c.Cause {
	case NoValue, TwoValues:
		return
	case WouldRound, TooLarge, WouldCut, TooLong:
		wider := coltype.Widen(t, own.Type)
		if c.Cause == TooLong {
			wider = coltype.Of(coltype.Text)
		}
		retype(fmt.Sprintf("widen %s to %s", c.Column, wider), wider, addFormats(own.Format))
	case OtherFormat:
		for _, order := range []string{"dmy", "mdy"} {
			// Two orders in one column would make 03/04 mean either.
			r := infer.Choose(buckets, infer.Hints{DateOrder: order})
			clash := slices.ContainsFunc(column.Format, func(have string) bool {
				return len(r.Format) > 0 && len(have) > 2 && have[2] == r.Format[0][2] && have[:2] != r.Format[0][:2]
			})
			if len(r.Format) > 0 && !clash && (own.Question != "" || slices.Equal(r.Format, own.Format)) {
				f.add("also read "+strings.Join(r.Format, " and "), "--date-order", func(m *model.Model) { addFormats(r.Format)(&m.Columns[i]) })
			}
			if own.Question == "" && slices.Equal(r.Format, own.Format) {
				break
			}
		}
	case OtherMarks:
		if own.Question == "" && own.Type.Numeric() {
			f.add("read numbers like "+values[0], "--decimal", func(m *model.Model) { m.Columns[i].Decimal, m.Columns[i].Thousands = own.Decimal, own.Thousands })
		}
	case LeadingZeros:
	default:
		if len(values) <= 5 {
			quoted := make([]string, len(values))
			for n, v := range values {
				quoted[n] = words.Quote(v)
			}
			f.add("treat "+strings.Join(quoted, ", ")+" as NULL", "--null", func(m *model.Model) { m.Columns[i].Nulls = append(m.Columns[i].Nulls, values...) })
		}
	}
	if t.Kind != coltype.Text {
		retype("load "+c.Column+" as text", coltype.Of(coltype.Text), func(c *model.Column) { c.Format, c.Nulls, c.Decimal, c.Thousands = nil, nil, "", "" })
	}
	if c.Cause == LeadingZeros {
		f.add("drop the leading zeros", "", func(m *model.Model) { m.Columns[i].Format = model.List{spelling.Padded} })
	}
}
