package job

import (
	"reflect"
	"slices"

	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/model"
)

// pinFormat returns given, completed with what all files agree on.
func (f *Files) pinFormat(given model.Format) model.Format {
	if len(f.Set.Groups) == 0 || given.Options != "" {
		return given
	}
	first := f.Set.Groups[0].Shape
	all := func(same func(format.Shape) bool) bool {
		return !slices.ContainsFunc(f.Set.Groups, func(g *inspect.Group) bool { return !same(g.Shape) })
	}
	if given.Type == "" {
		if given.Type = string(first.Kind); first.Converted {
			given.Type = string(format.Workbook)
		}
	}
	if first.Kind != format.CSV || first.Converted {
		return given
	}
	if given.Delimiter == "" && all(func(s format.Shape) bool { return s.Delimiter == first.Delimiter }) {
		given.Delimiter = format.DelimiterName(first.Delimiter)
	}
	if given.Header == nil && all(func(s format.Shape) bool { return s.Header == first.Header }) {
		given.Header = &first.Header
	}
	if given.SkipLines == nil && first.Titles > 0 && all(func(s format.Shape) bool { return s.Titles == first.Titles }) {
		given.SkipLines = &first.Titles
	}
	if given.Trim == nil && all(func(s format.Shape) bool { return s.Trim }) {
		given.Trim = &first.Trim
	}
	if given.Quote == "" && all(func(s format.Shape) bool { return s.Quote == "'" }) {
		given.Quote = "'"
	}
	return given
}

// unpinned takes our own guesses out of a format again, so that they do not bind a new look at the files.
func (j *Job) unpinned(f model.Format) model.Format {
	given, guessed := j.asked.Format, j.Model.Format
	now, was, asked := reflect.ValueOf(&f).Elem(), reflect.ValueOf(guessed), reflect.ValueOf(given)
	decimal := f.Decimal
	for i := range now.NumField() {
		if reflect.DeepEqual(now.Field(i).Interface(), was.Field(i).Interface()) {
			now.Field(i).Set(asked.Field(i))
		}
	}
	f.Decimal = decimal
	return f
}

// Portable returns the completed model so that it means the same load from any
// folder and schema, and leaves it to each file how it is written, as the user did.
func (j *Job) Portable() model.Model {
	m := j.Model.Clone()
	m.Format = j.unpinned(m.Format)
	m.Table, m.Source, m.Format.Type = j.Table.Name.String(), j.View.Source, j.Model.Format.Type
	return m
}
