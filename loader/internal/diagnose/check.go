// Package diagnose finds every row that a load cannot take, with its physical
// line and the reason in plain words. It is the dry run that Snowflake's
// VALIDATION_MODE cannot give a transforming COPY, and it changes no table.
package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/job"
	"github.com/stagelift/stagelift/loader/internal/problem"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/session"
)

// MaxRows is how many bad rows a report lists.
const MaxRows = 100_000

// Findings is a report, with what a load needs to leave the bad rows out.
type Findings struct {
	problem.Report
	// Bad counts each file's bad rows, by path, and has 0 for a file whose rows the report had no room for.
	// A file that cannot be read to its end is in Unreadable.
	Bad        map[string]int64
	Unreadable map[string]bool
	// Ragged holds, by part, the sqlgen.RecordID of rows whose fault no condition of a COPY can see.
	Ragged map[string][]string
}

// badRow is one record with something wrong in it.
type badRow struct {
	part *inspect.Part
	// ordinal counts the part's records from 1, however Snowflake numbers them.
	ordinal int64
	ragged  bool
	// texts holds the values that do not fit, by place in the select list.
	texts map[int]string
	json  string
	// first and last are its lines in the part, and 0 if they are not known.
	first, last int64
}

type checker struct {
	*job.Job
	found *Findings
	rows  int
}

// Check reads the items with the job's select list, leniently, and reports all that the strict one would refuse.
func Check(ctx context.Context, j *job.Job, items []*inspect.Item, step *progress.Step) (*Findings, error) {
	c := &checker{Job: j, found: &Findings{Bad: map[string]int64{}, Unreadable: map[string]bool{}, Ragged: map[string][]string{}}}
	c.found.Files, c.found.Headers = len(items), map[string]string{}
	// A fault of one model's expression must not stick to the job's own items.
	copies := map[*inspect.Item]*inspect.Item{}
	for _, it := range items {
		copies[it] = clone(it)
	}
	done, total := int64(0), int64(len(inspect.Parts(inspect.Filter(items, (*inspect.Item).Readable))))
	for _, g := range j.Set.Groups {
		var own []*inspect.Item
		for _, it := range g.Items {
			if copies[it] != nil {
				own = append(own, copies[it])
			}
		}
		err := j.Set.Scan(ctx, own, 500, func(parts []*inspect.Part) error {
			err := c.batch(ctx, g, parts)
			if err == nil {
				done += int64(len(parts))
				step.Count(done, total, words.Count(len(c.found.Problems), "problem")+" so far")
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	for _, it := range items {
		if it = copies[it]; it.Fault != nil {
			if err := c.fault(ctx, it); err != nil {
				return nil, err
			}
		}
	}
	slices.SortStableFunc(c.found.Problems, func(a, b problem.Problem) int {
		return cmp.Or(strings.Compare(a.File, b.File), cmp.Compare(*cmp.Or(a.Record, new(int64)), *cmp.Or(b.Record, new(int64))))
	})
	for i, p := range c.found.Problems {
		if j.Given != nil && strings.Contains(p.Next, "--") && !strings.Contains(p.Next, "`stagelift load") {
			c.found.Problems[i].Next += " (flags are for `stagelift load`, which can take this COPY's place)"
		}
	}
	step.Say(words.Count(len(items), "file") + " · " + words.Count(len(c.found.Problems), "problem"))
	return c.found, nil
}

func clone(it *inspect.Item) *inspect.Item {
	c := *it
	c.Parts = nil
	for _, p := range it.Parts {
		part := *p
		part.Item = &c
		c.Parts = append(c.Parts, &part)
	}
	return &c
}

// Values returns a select list with all that the table would refuse among its conditions.
func Values(j *job.Job, sel sqlgen.Select) []sqlgen.Value {
	values := sel.Values()
	if j.Given != nil {
		values = slices.Clone(j.Given.Values)
	}
	for i, v := range values {
		if c, ok := j.Table.Column(v.Column); ok && c.NotNull {
			values[i].Bad = strings.TrimSuffix("("+v.Try+") IS NULL OR "+v.Bad, " OR ")
		}
	}
	return values
}

// batch counts first, since most files are sound and numbering records costs a sort.
func (c *checker) batch(ctx context.Context, g *inspect.Group, parts []*inspect.Part) error {
	sel := c.Select(g, parts)
	values := Values(c.Job, sel)
	list := c.Set.Area.KeySQL() + ` AS "file"`
	wrong := sqlgen.AnyBad(values) + " AND NOT " + g.Blank()
	// An expression can fail where no condition foresees it; counting it makes the scan say so.
	probes := []string{`COUNT_IF("wrong")`}
	if filter := sel.Filter(false); c.Given == nil && (filter != "" || len(c.Mapping.Computed) > 0) {
		list += ", " + sqlgen.List(sel.Padded(), false, " ")
		wrong += " AND NVL(" + cmp.Or(filter, "TRUE") + ", TRUE)"
		for _, column := range c.Mapping.Columns {
			if column.Expr != "" {
				probes = append(probes, "COUNT("+session.Ident(column.Stored())+")")
			}
		}
	}
	list += ", " + wrong + ` AS "wrong"`
	rows, err := c.Set.Rows(ctx, parts, g.Shape.Options(), list)
	if err != nil {
		return err
	}
	var withBad []*inspect.Part
	err = c.Set.PerPart(ctx, `SELECT "file", `+strings.Join(probes, ", ")+" FROM ("+rows+") GROUP BY 1", parts, func(p *inspect.Part, r session.Row) {
		if r.Int(1) > 0 {
			withBad = append(withBad, p)
		}
	})
	if err != nil {
		return err
	}
	ragged := slices.DeleteFunc(slices.Clone(parts), func(p *inspect.Part) bool { return p.Item.Ragged == 0 })
	bad, err := c.badRows(ctx, g, ragged, g.Shape.CountingOptions(), c.Set.Area.KeySQL()+` AS "file", `+g.Ragged()+` AS "wrong"`, nil)
	if err != nil {
		return err
	}
	misfits, err := c.badRows(ctx, g, withBad, g.Shape.Options(), list, values)
	if err != nil {
		return err
	}
	return c.report(ctx, g, values, merge(bad, misfits))
}

// badRows fetches the rows for which the list's "wrong" holds. With no values, they are the ragged ones.
func (c *checker) badRows(ctx context.Context, g *inspect.Group, parts []*inspect.Part, options, list string, values []sqlgen.Value) ([]*badRow, error) {
	if len(parts) == 0 {
		return nil, nil
	}
	record := "NULL"
	if g.Shape.Kind != format.CSV {
		record = "TO_JSON($1)"
	}
	list += `, ROW_NUMBER() OVER (PARTITION BY METADATA$FILENAME ORDER BY METADATA$FILE_ROW_NUMBER) AS "ordinal", ` +
		c.Select(g, parts).RecordID() + ` AS "id", ` + record + ` AS "json"`
	wanted := []string{`"file"`, `"ordinal"`, `"id"`, `"json"`}
	var places []int
	for i, v := range values {
		if v.Bad != "" {
			alias := fmt.Sprintf(`"value %d"`, i)
			list += fmt.Sprintf(", IFF(%s, LEFT(NVL(%s, ''), 1000), NULL) AS %s", v.Bad, v.Text, alias)
			wanted, places = append(wanted, alias), append(places, i)
		}
	}
	rows, err := c.Set.Rows(ctx, parts, options, list)
	if err != nil {
		return nil, err
	}
	var found []*badRow
	query := fmt.Sprintf(`SELECT %s FROM (%s) WHERE "wrong" ORDER BY 1, 2 LIMIT %d`, strings.Join(wanted, ", "), rows, max(MaxRows-c.rows, 0)+1)
	err = c.Set.PerPart(ctx, query, parts, func(p *inspect.Part, r session.Row) {
		row := &badRow{part: p, ordinal: r.Int(1), json: r.Text(3), ragged: values == nil, texts: map[int]string{}}
		if row.ragged {
			c.found.Ragged[p.Key] = append(c.found.Ragged[p.Key], r.Text(2))
		}
		for n, i := range places {
			if r.Cells[4+n] != nil {
				row.texts[i] = r.Text(4 + n)
			}
		}
		found = append(found, row)
	})
	if len(found) > MaxRows-c.rows {
		for _, p := range parts {
			c.found.overflow(p.Item)
		}
	}
	return found, err
}

// overflow notes a file whose bad rows lie beyond the end of the list.
func (f *Findings) overflow(it *inspect.Item) {
	f.More = true
	if _, listed := f.Bad[it.Path]; !listed {
		f.Bad[it.Path] = 0
	}
}

// merge drops the bad values of ragged rows: they only show that the fields have shifted.
func merge(ragged, misfits []*badRow) []*badRow {
	all := slices.Concat(ragged, misfits)
	slices.SortStableFunc(all, func(a, b *badRow) int {
		return cmp.Or(strings.Compare(a.part.Key, b.part.Key), cmp.Compare(a.ordinal, b.ordinal))
	})
	return slices.CompactFunc(all, func(a, b *badRow) bool { return a.part == b.part && a.ordinal == b.ordinal })
}

// GoodRows returns the conditions that leave out the bad rows of sel's files: by their values, and ragged ones by their numbers.
func (f *Findings) GoodRows(j *job.Job, sel sqlgen.Select) []string {
	conditions := []string{"NOT (" + sqlgen.AnyBad(Values(j, sel)) + ")"}
	var ragged []string
	for _, part := range sel.Parts {
		ragged = append(ragged, f.Ragged[part.Key]...)
	}
	if len(ragged) > 0 {
		conditions = append(conditions, sel.RecordID()+" NOT IN ("+session.Literals(ragged)+")")
	}
	return conditions
}
