package job

import (
	"context"
	"reflect"
	"slices"

	"github.com/stagelift/stagelift/loader/internal/coltype"
	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/names"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
)

// Job is a source's files with a completed model. It is not changed once made.
type Job struct {
	*Files
	// Model has every guess written into it.
	Model model.Model
	// Columns is parallel to Model.Columns.
	Columns []Column
	// Mapping holds the columns that are loaded, with the types that values must fit.
	Mapping sqlgen.Mapping
	// Unmapped names the file columns that feed nothing and that the model does not ignore.
	Unmapped []string
	Warnings []string
	// Strict is set if new columns stop an overwrite too, because the user said so.
	Strict bool
	// Query is set if the rows come from the model's query, and then there are no files or columns.
	Query *Query
	// Given is set if the job stands for a COPY that someone else wrote.
	Given *Given

	asked model.Model
}

// Column is what is known about one column of the model.
type Column struct {
	// Type is what the column will be in the table.
	Type                 coltype.Type
	Note, Question, Asks string
	// New is set if the table exists and lacks it; Retyped if the table's column is to change to Type.
	New, Retyped bool
	// Files counts the files that have it, and Missing names those that do not.
	Files   int
	Missing []string
}

// Open makes a job. only, if not empty, limits it to those paths and folders.
func (e *Env) Open(ctx context.Context, m model.Model, only []string, p *progress.Progress) (*Job, error) {
	return e.open(ctx, m, only, m.NewColumns == "stop", p)
}

func (e *Env) open(ctx context.Context, m model.Model, only []string, strict bool, p *progress.Progress) (*Job, error) {
	e.Session.Hide(m.Secrets...)
	if err := m.Validate(); err != nil {
		return nil, err
	}
	if m.IsQuery() {
		return e.openQuery(ctx, m, p)
	}
	files, err := e.openFiles(ctx, m, only, p)
	if err != nil {
		return nil, err
	}
	if !files.needsProfile(m) {
		return files.complete(ctx, m, strict)
	}
	var j *Job
	err = files.Do(ctx, p, "Infer types", func(ctx context.Context, step *progress.Step) error {
		step.Say(files.Profiler.Extent())
		j, err = files.complete(ctx, m, strict)
		return err
	})
	return j, err
}

func (f *Files) needsProfile(m model.Model) bool {
	return len(f.Set.Groups) > 0 && (len(m.Columns) == 0 || m.Widen || slices.ContainsFunc(m.Columns, func(c model.Column) bool { return c.Type == "" }))
}

// Edit returns the job for a changed model. The files are read again only if the change is about them.
func (j *Job) Edit(ctx context.Context, m model.Model, p *progress.Progress) (*Job, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	strict := m.NewColumns == "stop" && (j.Strict || j.Model.NewColumns != "stop")
	if j.Query != nil || m.IsQuery() || j.Spent.Load() || j.signIn != j.Session.Place().Session || !reflect.DeepEqual(aboutFiles(m), aboutFiles(j.Model)) {
		m.Format = j.unpinned(m.Format)
		return j.open(ctx, m, j.Only, strict, p)
	}
	progress.Add(p, j.Steps...)
	edited, err := j.complete(ctx, m, strict)
	if err == nil {
		edited.asked.Format = j.asked.Format
	}
	return edited, err
}

// aboutFiles keeps the settings that decide which files are read, and how.
func aboutFiles(m model.Model) model.Model {
	m.Format.Decimal = ""
	return model.Model{
		Table: m.Table, Source: m.Source, Pattern: m.Pattern, Mode: m.Mode, Stage: m.Stage, Format: m.Format, From: m.From, To: m.To,
		Reload: m.Reload, SkipRepeats: m.SkipRepeats, Unknown: m.Unknown, Timezone: m.Timezone, TransferURL: m.TransferURL,
	}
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

// Select returns the select list for some parts of a group.
func (j *Job) Select(g *inspect.Group, parts []*inspect.Part) sqlgen.Select {
	return sqlgen.Select{Mapping: j.Mapping, Group: g, Parts: parts}
}

// Readable returns the files that have rows to load.
func (f *Files) Readable() []*inspect.Item {
	return inspect.Filter(f.Set.Items, (*inspect.Item).Readable)
}

// Belonging returns the files that are no strays, readable or not.
func (f *Files) Belonging() []*inspect.Item {
	return inspect.Filter(f.Set.Items, func(it *inspect.Item) bool { return it.Stray == "" })
}

// Strays returns the files that do not belong with the others.
func (f *Files) Strays() []*inspect.Item {
	return inspect.Filter(f.Set.Items, func(it *inspect.Item) bool { return it.Stray != "" })
}

// Broken returns the files that are known not to load whole, whatever the columns' types.
func (f *Files) Broken() []*inspect.Item {
	return inspect.Filter(f.Set.Items, func(it *inspect.Item) bool { return it.Stray == "" && (it.Fault != nil || it.Ragged > 0) })
}

// pinFormat writes into f what all files agree on.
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

// fileWarnings tells of the files that are set aside, and of guesses that the user should see.
func (f *Files) fileWarnings() []string {
	warnings := slices.Clone(f.Notes)
	var order []string
	paths := map[string][]string{}
	note := func(text string, it *inspect.Item) {
		if paths[text] == nil {
			order = append(order, text)
		}
		paths[text] = append(paths[text], it.Path)
	}
	for _, it := range f.Set.Items {
		switch {
		case it.Stray != "":
			note("left out, since "+it.Stray+" (--pattern chooses files)", it)
		case it.Empty() && it.Rows > 0:
			note("no rows to load, so those that it brought before stay in the table (delete them by "+names.SourceFile+")", it)
		case it.Empty():
			note("no rows to load", it)
		case it.Fault == nil && it.Shape.Doubt != "":
			note(it.Shape.Doubt, it)
		}
		if it.Readable() && it.Totals == 1 {
			note("one row looks like a totals row, and is loaded as data (a model's where: leaves rows out)", it)
		}
		if it.Readable() && it.Blank > 0 {
			note("empty rows and repeated header lines are not loaded", it)
		}
	}
	for _, text := range order {
		warnings = append(warnings, words.List(paths[text])+": "+text)
	}
	return warnings
}

// Cautions is Warnings, with what a plan would raise: broken files.
func (j *Job) Cautions() []string {
	cautions := slices.Clone(j.Warnings)
	if err := j.Unreadable(); err != nil {
		cautions = append(cautions, err.Error())
	}
	if ragged := inspect.Filter(j.Broken(), (*inspect.Item).Readable); len(ragged) > 0 {
		cautions = append(cautions, words.List(inspect.Paths(ragged))+": some rows have the wrong number of fields")
	}
	return cautions
}
