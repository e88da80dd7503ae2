package job

import (
	"context"
	"reflect"
	"slices"

	"github.com/stagelift/stagelift/loader/internal/coltype"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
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

	// asked is the model as the user gave it.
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
		if j, err = files.complete(ctx, m, strict); err == nil {
			step.Say(files.Profiler.Extent())
		}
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

// Select returns the select list for some parts of a group.
func (j *Job) Select(g *inspect.Group, parts []*inspect.Part) sqlgen.Select {
	return sqlgen.Select{Mapping: j.Mapping, Group: g, Parts: parts}
}
