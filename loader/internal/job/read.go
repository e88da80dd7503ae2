package job

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/ledger"
	"github.com/stagelift/stagelift/loader/internal/names"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
)

// expect gathers what the model and the table say about the files.
func (f *Files) expect(m model.Model) inspect.Expect {
	want := inspect.Expect{Kind: format.KindOf(m.Format.Type), Headers: map[string]bool{}, Settled: f.Loaded > 0}
	if want.Kind == "" && want.Settled && f.Earlier.Source == f.View.Source {
		want.Kind = format.KindOf(f.Earlier.Format.Type)
	}
	if want.Kind == format.Workbook {
		want.Kind = format.CSV
	}
	headers := slices.Concat(m.Ignore, sqlgen.References(m.Where))
	for _, c := range m.Columns {
		headers = slices.Concat(headers, c.Sources(), sqlgen.References(c.Expr))
	}
	if len(m.Columns) == 0 && m.Mode != model.Overwrite {
		for i, c := range f.Table.Data() {
			if c.Name == fmt.Sprintf("C%d", i+1) {
				c.Name = fmt.Sprintf("$%d", i+1)
			}
			headers = append(headers, c.Name)
		}
	}
	for _, h := range headers {
		want.Headers[names.Key(h)] = true
	}
	return want
}

// inspect finds the files' shapes, uploads them if they are local, and surveys them.
func (f *Files) inspect(ctx context.Context, m model.Model, p *progress.Progress) error {
	want := f.expect(m)
	if f.View.Area == nil {
		if err := f.upload(ctx, m, want, p); err != nil {
			return err
		}
	}
	return f.Do(ctx, p, "Read files", func(ctx context.Context, step *progress.Step) error {
		if m.Format.Options != "" {
			f.Set.ShapeAsWritten(m, cmp.Or(want.Kind, f.Set.Area.Kind()))
		} else if f.View.Area != nil {
			if err := f.Set.ShapeStaged(ctx, f.View.Area.Format(m.Format), want.Headers); err != nil {
				return err
			}
			f.Set.MarkStrays(want)
		}
		if err := f.Set.Survey(ctx, want, step); err != nil {
			return err
		}
		if err := f.doubtEmpty(ctx); err != nil {
			return err
		}
		var shapes []string
		for _, g := range f.Set.Groups {
			shapes = append(shapes, g.Shape.Summary())
		}
		step.Say(strings.Join(slices.Compact(shapes), " | "))
		return nil
	})
}

// doubtEmpty makes sure of the files in which scans found no row, since they will be passed over and remembered as empty.
func (f *Files) doubtEmpty(ctx context.Context) error {
	empty := inspect.Filter(f.Set.Items, (*inspect.Item).Empty)
	if f.View.Area != nil && f.Set.Limit == 0 { // A file that has gone gives no rows either.
		for _, parts := range inspect.Batches(inspect.Parts(empty), 5000) {
			if err := f.Relist(ctx, parts); err != nil {
				return err
			}
		}
	}
	const largestEmpty = 512 // More than any compressor and any padding make of nothing.
	for _, it := range empty {
		switch {
		case it.Shape.Kind == format.Empty && it.Size > largestEmpty:
			it.Fault = &format.Fault{What: "no text was found in its " + words.Bytes(it.Size), Next: "if it is not blank, report this with the output of `stagelift doctor --live`"}
		case it.Shape.CR && it.Records == 0: // That SKIP_HEADER counts such lines is not documented.
			it.Fault = &format.Fault{What: "its lines end in CR, and Snowflake found no row below the header", Next: "save it with LF or CRLF line endings"}
		}
	}
	return nil
}

// Relist fails if a staged file is no longer as it was listed.
func (f *Files) Relist(ctx context.Context, parts []*inspect.Part) error {
	now := map[string]source.File{}
	if err := f.View.Area.Each(ctx, f.Session, f.View.Area.RelistSQL(inspect.Keys(parts)), func(file source.File) { now[file.Key] = file }); err != nil {
		return err
	}
	for _, part := range parts {
		if !Unchanged(part.Item.File, now) {
			return source.ChangedUnderway(part.Item.Path)
		}
	}
	return nil
}

// Unchanged reports whether a fresh listing, by key, still has this version of a file.
func Unchanged(was source.File, now map[string]source.File) bool {
	f, ok := now[was.Key]
	return ok && f.Size == was.Size && ledger.Version(f) == ledger.Version(was)
}
