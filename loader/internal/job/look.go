package job

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/charset"
	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/ledger"
	"github.com/stagelift/stagelift/loader/internal/problem"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/loader/internal/upload"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// glance returns the given files of a listing, ready to be looked at as far as their first records.
func (e *Env) glance(li *source.Listing, files []source.File, records int) *Files {
	f := &Files{Env: e, Table: &ledger.Table{}, View: &ledger.View{Listing: li}, Choice: Choice{Chosen: slices.Clone(files)}}
	for i := range f.Chosen {
		if file := &f.Chosen[i]; li.Area == nil { // Hashing would read all of it.
			file.Tag = fmt.Sprint(file.Size, file.Modified.UnixNano(), records, li.Sheet)
		}
	}
	f.newSet(records)
	return f
}

// Glance makes a job of the first records of some files, for a preview.
func (e *Env) Glance(ctx context.Context, li *source.Listing, files []source.File, m model.Model, records int) (*Job, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	if err := e.SetZone(ctx, Zone(m), false); err != nil {
		return nil, err
	}
	li = &source.Listing{Root: li.Root, Area: li.Area, Sheet: m.Format.Sheet}
	f := e.glance(li, files, records)
	if err := f.inspect(ctx, m, nil); err != nil {
		return nil, err
	}
	if err := f.Unreadable(); err != nil && len(f.Set.Groups) == 0 {
		return nil, err
	}
	return f.complete(ctx, m, false)
}

// FaultProblem describes a file that cannot be read to its end.
func FaultProblem(it *inspect.Item) problem.Problem {
	p := problem.Problem{File: it.Path, Message: it.Fault.What, Cause: "unreadable file", Next: it.Fault.Next}
	for hint, cause := range map[string]string{"--encoding": "another encoding", "--quote": "a stray quote", "again": "damaged file"} {
		if strings.Contains(p.Next, hint) {
			p.Cause = cause
		}
	}
	if line := it.Fault.Line; line > 0 {
		p.Line = &line
	}
	return p
}

// Unreadable returns an error about the files that cannot be read to their end, or nil.
func (f *Files) Unreadable() error {
	var report problem.Report
	for _, it := range f.Set.Items {
		if it.Fault != nil {
			report.Problems = append(report.Problems, FaultProblem(it))
		}
	}
	return report.Err()
}

// Lines returns the first lines of a file as they are.
func (e *Env) Lines(ctx context.Context, li *source.Listing, file source.File, f model.Format, count int) ([]string, error) {
	if li.Area != nil {
		f = li.Area.Format(f)
	}
	cs, err := charset.Lookup(f.Encoding)
	if err != nil {
		return nil, err
	}
	set := e.glance(li, []source.File{file}, count).Set
	it := set.Items[0]
	var head format.Head
	if li.Area == nil {
		head, err = upload.Head(it.OnDisk, count, cs.Wide())
	} else {
		var heads map[*inspect.Item]format.Head
		if heads, err = set.Heads(ctx, set.Items, cs, count); err == nil && it.Fault != nil {
			err = it.Fault
		}
		head = heads[it]
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	if kind := format.Binary(head.Data); kind != "" {
		return nil, &session.Error{What: fmt.Sprintf("%s is %s, which has no lines", file.Path, kind.Name()), Next: "look at its rows instead"}
	}
	text, _ := head.Text(cs)
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(text, "\ufffd")), "\n")
	if last := len(lines) - 1; lines[last] == "" || head.Cut && last > 0 {
		lines = lines[:last]
	}
	return lines[:min(len(lines), count)], nil
}

// rows is a SELECT of the rows that some parts give the table, with NULL for a value that does not fit.
// It has all columns unless only names some.
func (j *Job) rows(ctx context.Context, set *inspect.Set, g *inspect.Group, parts []*inspect.Part, extra string, only ...string) (string, error) {
	sel := j.Select(g, parts)
	values := slices.DeleteFunc(sel.Padded(), func(v sqlgen.Value) bool { return len(only) > 0 && !slices.Contains(only, v.Column) })
	conditions := []string{sel.Filter(false)}
	if slices.ContainsFunc(parts, func(p *inspect.Part) bool { return p.Item.Blank > 0 }) {
		conditions = append(conditions, "NOT "+g.Blank())
	}
	return set.Rows(ctx, parts, g.Shape.Options(), sqlgen.List(values, false, " ")+extra, conditions...)
}

// Sample returns the first rows as they will land. It reads only the start of a few files.
func (j *Job) Sample(ctx context.Context, count int) (*session.Result, error) {
	sample := &session.Result{}
	for _, c := range j.Mapping.Columns {
		sample.Columns = append(sample.Columns, session.Column{Name: c.Stored(), Type: sqlgen.TypeOf(c).String()})
	}
	for _, g := range j.Set.Groups {
		if len(sample.Rows) >= count || len(sample.Columns) == 0 {
			break
		}
		// As few files as have enough rows, where their rows are counted.
		parts, records := inspect.Parts(g.Items), int64(0)
		enough := slices.IndexFunc(parts, func(p *inspect.Part) bool {
			records += p.Records
			return records >= 2*int64(count)
		})
		if parts = parts[:min(len(parts), 20)]; enough >= 0 {
			parts = parts[:min(len(parts), enough+1)]
		}
		depth := count + int(min(g.Items[0].Blank, 1000))
		if j.Model.Where != "" {
			depth = max(depth, 10_000)
		}
		if j.Set.Limit > 0 {
			depth = j.Set.Limit // Beyond that the types are not vouched for.
		}
		rows, err := j.rows(ctx, j.Set.First(depth), g, parts, `, METADATA$FILENAME AS "file", METADATA$FILE_ROW_NUMBER AS "record"`)
		if err != nil {
			return nil, err
		}
		list := sqlgen.ColumnList(j.Select(g, parts).Padded())
		res, err := j.Session.Query(ctx, fmt.Sprintf(`SELECT %s FROM (%s) ORDER BY "file", "record" LIMIT %d`, list, rows, count-len(sample.Rows)))
		if err != nil {
			return nil, err
		}
		sample.Rows = append(sample.Rows, res.Rows...)
	}
	return sample, nil
}

// Relation returns a query of the mapped rows of all files, or of the profiler's sample of them.
// It has all columns unless only names some, as the table stores them.
func (j *Job) Relation(ctx context.Context, sampled bool, only ...string) (string, error) {
	var selects []string
	for _, g := range j.Set.Groups {
		parts := inspect.Parts(g.Items)
		if sampled {
			parts, _ = j.Profiler.Sample(g)
			parts = parts[:min(len(parts), 1000)]
		}
		for _, batch := range inspect.Batches(parts, 1000) {
			rows, err := j.rows(ctx, j.Set, g, batch, "", only...)
			if err != nil {
				return "", err
			}
			selects = append(selects, rows)
		}
	}
	if len(selects) == 0 {
		return "", &session.Error{What: "there are no rows to look at", Next: "choose files that are new and readable"}
	}
	return strings.Join(selects, "\nUNION ALL\n"), nil
}
