package export

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/loader/internal/words"
)

// reading is files that one statement takes.
type reading struct {
	sqlgen.Select
	// narrower are the groups of its files that lack some last columns of its own.
	narrower []*inspect.Group
	// inPart is set if they have bad rows to leave out.
	inPart bool
	// pattern, if set, takes in these files and later ones, among the keys with that prefix.
	prefix, pattern string
}

// group puts together the files that one select list and one filter fit.
func (l *load) group(items []*inspect.Item) {
	taken := map[*inspect.Item]bool{}
	for _, it := range items {
		taken[it] = true
	}
	widestFirst := func(a, b *inspect.Group) int { return cmp.Compare(b.Shape.Width, a.Shape.Width) }
	for _, g := range slices.SortedStableFunc(slices.Values(l.Set.Groups), widestFirst) {
		for _, inPart := range []bool{false, true} {
			some := inspect.Filter(g.Items, func(it *inspect.Item) bool { return taken[it] && inPart == (l.findings.Bad[it.Path] > 0) })
			if len(some) == 0 {
				continue
			}
			r := reading{Select: l.Select(g, inspect.Parts(some)), inPart: inPart}
			r.Area = l.area
			if i := slices.IndexFunc(l.readings, func(wide reading) bool { return l.covers(wide, r) }); i >= 0 {
				wide := &l.readings[i]
				wide.Parts, wide.narrower = append(wide.Parts, r.Parts...), append(wide.narrower, g)
			} else {
				l.readings = append(l.readings, r)
			}
		}
	}
}

// covers reports whether wide's statement gives narrow's files their rows too, as it does
// where CSV files gained columns at the end: a field past the last reads as NULL.
func (l *load) covers(wide, narrow reading) bool {
	a, b := wide.Group.Shape, narrow.Group.Shape
	if a.Kind != format.CSV || a.Options() != b.Options() || a.Width <= b.Width || wide.inPart || narrow.inPart || narrow.hasBlanks() ||
		wide.Filter(true) != narrow.Filter(true) {
		return false
	}
	own := narrow.Values()
	for _, v := range wide.Values() {
		i := slices.IndexFunc(own, func(o sqlgen.Value) bool { return o.Column == v.Column })
		if column, _ := l.Table.Column(v.Column); i < 0 && (v.Position <= b.Width || column.Default != "") || i >= 0 && own[i].Strict != v.Strict {
			return false
		}
		own = slices.DeleteFunc(own, func(o sqlgen.Value) bool { return o.Column == v.Column })
	}
	return len(own) == 0
}

func (r reading) location() string { return r.Area.Location(r.prefix) }

// values is the select list, with lineage.
func (l *load) values(r reading, loadedAt string) []sqlgen.Value {
	values := r.Values()
	if r.Where != "" {
		values = r.Padded() // The filter may name any of them.
	}
	if l.lineage {
		values = append(values, r.Lineage(loadedAt, r.inPart)...)
	}
	return values
}

// scanTime is the time of loading that Snowflake documents for a COPY.
const scanTime = "METADATA$START_SCAN_TIME"

// beyondCopy says what r needs that a COPY cannot do, or is empty.
func (r reading) beyondCopy() string {
	switch {
	case r.Refused() != "":
		return r.Refused()
	case r.inPart:
		return "leaving out bad rows as stagelift does"
	case r.hasBlanks():
		return "leaving out empty rows"
	}
	return ""
}

func (r reading) hasBlanks() bool {
	return slices.ContainsFunc(r.Parts, func(p *inspect.Part) bool { return p.Item.Blank > 0 })
}

// conditions are those under which a record becomes a row.
func (l *load) conditions(r reading) (list []string) {
	if r.Where != "" {
		list = append(list, r.Filter(!r.inPart))
	}
	if blank := r.Group.Blank(); blank != "FALSE" {
		list = append(list, "NOT "+blank)
	}
	if r.inPart {
		list = append(list, l.findings.GoodRows(l.Job, r.Select)...)
	}
	return list
}

// layouts names a file of each reading.
func (l *load) layouts() string {
	var examples []string
	for _, r := range l.readings {
		examples = append(examples, r.Parts[0].Item.Path)
	}
	return fmt.Sprintf("the files are read in %d ways (like %s)", len(examples), words.List(examples))
}
