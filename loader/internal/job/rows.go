package job

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/session"
)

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
	return j.relation(ctx, sampled, false, only)
}

// RelationWithFile is the Relation of all rows, with the lineage column that names each row's file.
func (j *Job) RelationWithFile(ctx context.Context) (string, error) {
	return j.relation(ctx, false, true, nil)
}

func (j *Job) relation(ctx context.Context, sampled, withFile bool, only []string) (string, error) {
	var selects []string
	for _, g := range j.Set.Groups {
		parts := inspect.Parts(g.Items)
		if sampled {
			parts, _ = j.Profiler.Sample(g)
			parts = parts[:min(len(parts), 1000)]
		}
		for _, batch := range inspect.Batches(parts, 1000) {
			extra := ""
			if withFile {
				extra = ", " + sqlgen.List(j.Select(g, batch).Lineage("", false)[:1], false, " ")
			}
			rows, err := j.rows(ctx, j.Set, g, batch, extra, only...)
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
