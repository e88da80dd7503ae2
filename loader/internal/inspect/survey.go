package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/names"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// Survey groups the readable items by shape, and finds what a COPY would not
// notice: rows of the wrong width, empty rows, keys that are new, arrays that are cut off.
func (s *Set) Survey(ctx context.Context, want Expect, step *progress.Step) error {
	s.regroup()
	total, done := int64(len(Parts(Filter(s.Items, (*Item).Readable)))), int64(0)
	counted := func(read func([]*Part) error) func([]*Part) error {
		return func(parts []*Part) error {
			err := read(parts)
			if err == nil {
				done += int64(len(parts))
				step.Count(done, total, fmt.Sprintf("%d/%d", done, total))
			}
			return err
		}
	}
	for _, g := range s.Groups {
		var err error
		switch {
		case g.Shape.Custom != "" && g.Shape.Width == 0:
		case g.Shape.Kind == format.XML:
			err = s.probe(ctx, g)
		case g.Shape.Kind == format.CSV:
			if err = s.surveyCSV(ctx, g, counted); err == nil {
				err = s.findUTF8(ctx, g)
			}
		case g.Shape.Kind == format.JSON:
			err = s.surveyJSON(ctx, g, counted)
		default:
			err = s.surveyTyped(ctx, g, counted)
		}
		if err != nil {
			return g.refused(err)
		}
	}
	s.MarkStrays(want)
	for _, g := range s.Groups {
		g.Items = Filter(g.Items, (*Item).Readable)
		if err := s.settleFields(ctx, g); err != nil {
			return err
		}
	}
	s.Groups = slices.DeleteFunc(s.Groups, func(g *Group) bool { return len(g.Items) == 0 })
	return nil
}

// probe reads one record of files that have nothing to count, so that a server which cannot read them says so now.
func (s *Set) probe(ctx context.Context, g *Group) error {
	return s.Scan(ctx, g.Items[:1], 1, func(parts []*Part) error {
		query, err := s.First(1).Rows(ctx, parts, g.Shape.Options(), "METADATA$FILE_ROW_NUMBER")
		if err != nil {
			return err
		}
		return s.Session.Exec(ctx, query)
	})
}

// refused speaks of the files where the server's refusal speaks of a statement, which the user never wrote.
func (g *Group) refused(err error) error {
	e := *session.Explain(err)
	if g.Shape.Custom != "" || !strings.HasPrefix(e.Next, "correct the statement") {
		return err
	}
	e.What = fmt.Sprintf("cannot read %s as %s: %s", words.List(Paths(g.Items)), g.Shape.Kind.Name(), e.What)
	e.Next = "choose other files with --pattern, or convert these to CSV or JSON"
	return &e
}

// counting lets Survey count the batches that each kind of survey finishes.
type counting func(read func([]*Part) error) func([]*Part) error

func (s *Set) regroup() {
	s.Groups = nil
	groups := map[string]*Group{}
	for _, it := range Filter(s.Items, (*Item).Readable) {
		key := it.Shape.Key()
		if groups[key] == nil {
			groups[key] = &Group{Shape: it.Shape}
			s.Groups = append(s.Groups, groups[key])
		}
		groups[key].Items = append(groups[key].Items, it)
	}
}

// Whole reports whether records have no fields, and are loaded as one value each.
func (g *Group) Whole() bool {
	return g.Shape.Kind != format.CSV && len(g.Fields) == 1 && g.Fields[0].Position == 1
}

// settleFields keeps the fields that the remaining files have, and marks those that only an exact name may match.
func (s *Set) settleFields(ctx context.Context, g *Group) error {
	if g.Shape.Kind != format.CSV && g.Shape.Custom == "" {
		g.Fields = fieldsOf(g)
	}
	if len(g.Fields) > model.MaxColumns {
		return &session.Error{
			What: fmt.Sprintf("the files have %s, and the limit is %d", words.Count(len(g.Fields), "different key"), model.MaxColumns),
			Next: loadWhole,
		}
	}
	alike := map[string][]int{}
	var pairs [][2]int
	for i, f := range g.Fields {
		key := names.Key(f.Name)
		for _, other := range alike[key] {
			pairs = append(pairs, [2]int{other, i})
		}
		alike[key] = append(alike[key], i)
	}
	if g.Shape.Kind == format.CSV || len(pairs) == 0 {
		for _, pair := range pairs {
			g.Fields[pair[0]].Own, g.Fields[pair[1]].Own = true, true
		}
		return nil
	}
	return s.findMeetings(ctx, g, pairs)
}
