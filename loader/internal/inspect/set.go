// Package inspect looks at the files of a load through Snowflake: how each is
// written, which fields it has, whether it reads to its end, and whether it
// belongs with the others. Only heads and counts come back, never the data.
package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/scratch"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/session"
)

// Item is one file of a load, with all that is known about it.
type Item struct {
	source.File
	Location string
	// OnDisk is the local file to upload, which for a workbook is its CSV.
	OnDisk string
	// Recoded is the encoding from which OnDisk was converted to UTF-8, if it was.
	Recoded string
	// ID is how an uploaded file's chunks name it.
	ID    string
	Shape format.Shape
	// Parts are the staged objects that hold it: itself, or its chunks.
	Parts []*Part

	// Records counts what a COPY will read, and is -1 where that is not known.
	Records int64
	// Blank counts empty rows and copies of the header, and Ragged rows of the wrong shape.
	Blank, Ragged int64
	// Totals counts rows that start with a word such as "Total".
	Totals int64
	Fault  *format.Fault
	// Stray says why the file does not belong with the others.
	Stray string
}

// Part is one staged object.
type Part struct {
	Item *Item
	Key  string
	// Lines is what to add to a line number of the part to get that of the user's file.
	Lines   int64
	Records int64
}

// Readable reports whether the item has rows that a COPY can read.
func (it *Item) Readable() bool { return it.Fault == nil && it.Stray == "" && !it.Empty() }

// Empty reports whether the file is sound and holds no rows.
func (it *Item) Empty() bool {
	return it.Fault == nil && it.Stray == "" && (it.Shape.Kind == format.Empty || it.Records >= 0 && it.Records == it.Blank)
}

// Group is the files that one select list reads.
type Group struct {
	Shape  format.Shape
	Fields []format.Field
	Items  []*Item
}

// Set is the files of one load.
type Set struct {
	Session *session.Session
	Scratch *scratch.Space
	Area    *source.Area
	// Limit, if not 0, makes every scan stop after that many records of a file.
	Limit int

	Items  []*Item
	Groups []*Group
}

// First returns a view of the set whose scans stop after that many records of a file.
func (s *Set) First(records int) *Set {
	view := *s
	view.Limit = records
	return &view
}

// Filter returns the items for which keep is true.
func Filter(items []*Item, keep func(*Item) bool) []*Item {
	var kept []*Item
	for _, it := range items {
		if keep(it) {
			kept = append(kept, it)
		}
	}
	return kept
}

// Paths returns the items' paths.
func Paths(items []*Item) []string {
	paths := make([]string, len(items))
	for i, it := range items {
		paths[i] = it.Path
	}
	return paths
}

// Size adds up the items' sizes.
func Size(items []*Item) (bytes int64) {
	for _, it := range items {
		bytes += it.Size
	}
	return bytes
}

// Parts returns the parts of all items.
func Parts(items []*Item) []*Part {
	var parts []*Part
	for _, it := range items {
		parts = append(parts, it.Parts...)
	}
	return parts
}

// Keys returns the parts' keys.
func Keys(parts []*Part) []string {
	keys := make([]string, len(parts))
	for i, p := range parts {
		keys[i] = p.Key
	}
	return keys
}

// ByKey indexes parts by their keys.
func ByKey(parts []*Part) map[string]*Part {
	index := make(map[string]*Part, len(parts))
	for _, p := range parts {
		index[p.Key] = p
	}
	return index
}

// Batches cuts parts into runs of at most count, whose keys together keep a statement well under Snowflake's 1 MB.
func Batches(parts []*Part, count int) [][]*Part {
	const keyBytes = 350_000
	var batches [][]*Part
	start, size := 0, 0
	for i, p := range parts {
		if size += len(p.Key) + 8; i > start && (i-start == count || size > keyBytes) {
			batches, start, size = append(batches, parts[start:i]), i, len(p.Key)
		}
	}
	if start < len(parts) {
		batches = append(batches, parts[start:])
	}
	return batches
}

// Rows returns a SELECT of list from the parts, read with these format options, where all conditions hold.
func (s *Set) Rows(ctx context.Context, parts []*Part, options, list string, conditions ...string) (string, error) {
	name, err := s.namedFormat(ctx, options)
	if err != nil {
		return "", err
	}
	keys := Keys(parts)
	conditions = append([]string{s.Area.Among(keys)}, conditions...)
	tail := ""
	if s.Limit > 0 {
		conditions = append(conditions, fmt.Sprintf("METADATA$FILE_ROW_NUMBER <= %d", s.Limit))
		tail = fmt.Sprintf(" LIMIT %d", s.Limit*len(keys))
	}
	conditions = slices.DeleteFunc(conditions, func(c string) bool { return c == "" })
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s%s", list, s.Area.Scan(keys, name), strings.Join(conditions, " AND "), tail), nil
}

func (s *Set) namedFormat(ctx context.Context, options string) (string, error) {
	if name, ok := format.NameIn(options); ok {
		return name, nil
	}
	return s.Scratch.Format(ctx, options)
}

// scanParts is how many files one inspecting statement covers.
const scanParts = 5000

// Scan calls read on batches of the items' parts. A file that makes a statement
// fail gets its Fault, and the batch is read again without it, so one bad file
// hides nothing about the others.
func (s *Set) Scan(ctx context.Context, items []*Item, count int, read func([]*Part) error) error {
	queue := Batches(Parts(items), count)
	for len(queue) > 0 {
		batch := slices.DeleteFunc(slices.Clone(queue[0]), func(p *Part) bool { return p.Item.Fault != nil })
		if queue = queue[1:]; len(batch) == 0 {
			continue
		}
		err := read(batch)
		if !session.IsBadData(err) {
			if err != nil {
				return err
			}
			continue
		}
		if culprit := Culprit(err, batch); culprit != nil {
			culprit.Item.Fault = FaultOf(err, culprit)
			queue = append(queue, batch)
		} else {
			queue = append(queue, batch[:len(batch)/2], batch[len(batch)/2:])
		}
	}
	return ctx.Err()
}

// PerPart runs a query whose first column is a part's key. It visits rows only once the whole query has succeeded.
func (s *Set) PerPart(ctx context.Context, query string, parts []*Part, visit func(*Part, session.Row)) error {
	res, err := s.Session.Query(ctx, query)
	if err != nil {
		return err
	}
	index := ByKey(parts)
	for _, r := range res.Rows {
		p := index[r.Text(0)]
		if p == nil {
			return fmt.Errorf("a scan gave rows of %q, which was not asked for", r.Text(0))
		}
		visit(p, r)
	}
	return nil
}
