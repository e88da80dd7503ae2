package loader

import (
	"context"
	"slices"

	"github.com/stagelift/stagelift/loader/internal/job"
	"github.com/stagelift/stagelift/loader/internal/run"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// Request asks for a load. A model with a source and a table is enough.
type Request struct {
	Model model.Model
	// Only, if not empty, limits the load to these paths, and to folders that end in "/".
	Only []string
}

// Job is the files of a load with a completed model. It never changes; Edit returns another.
type Job struct{ j *job.Job }

func wrap(j *job.Job, err error) (*Job, error) {
	if err != nil {
		return nil, err
	}
	return &Job{j}, nil
}

// Open lists the source, finds the files that are new to the table, uploads local ones to a
// temporary stage, reads them, and completes the model. It reports its steps to p, which may be nil.
func (l *Loader) Open(ctx context.Context, r Request, p *Progress) (*Job, error) {
	return wrap(signedIn(ctx, l.env, func() (*job.Job, error) { return l.env.Open(ctx, r.Model, r.Only, p) }))
}

// Model returns the model with every guess written into it.
func (j *Job) Model() model.Model { return j.j.Model.Clone() }

// Edit returns the job for a changed model. The files are read again only if
// the change is about them, or if a plan of this job has run.
func (j *Job) Edit(ctx context.Context, m model.Model, p *Progress) (*Job, error) {
	return wrap(signedIn(ctx, j.j.Env, func() (*job.Job, error) { return j.j.Edit(ctx, m, p) }))
}

// Settled returns an error if the model cannot be complete: no file is readable, or a question is open.
func (j *Job) Settled() error {
	if err := j.j.Unreadable(); err != nil && len(j.j.Set.Groups) == 0 {
		return err
	}
	if len(j.j.Model.Columns) == 0 && j.j.Query == nil {
		return &session.Error{What: "no file in " + j.j.Model.Source + " has rows to infer columns from", Next: "check the source"}
	}
	return run.Unanswered(j.j)
}

// Mapping is how a job's files meet its table.
type Mapping struct {
	Table     string
	Exists    bool
	TableRows int64
	// Files counts the files to load; with none there may be no columns.
	Files int
	// Profiled says how much of the files the types rest on.
	Profiled string
	// Columns is parallel to the model's columns.
	Columns []MappedColumn
	// Unmapped names the file columns that feed nothing, and Unfilled the table's columns that nothing feeds.
	Unmapped, Unfilled []string
	Warnings           []string
}

// MappedColumn is a column of the model, with the type that it will have in the table.
type MappedColumn struct {
	model.Column
	Note string
	// Question must be answered before a load, through the model's setting that Asks names: date_order or decimal.
	Question, Asks string
	// New is set if the table exists and lacks the column.
	New bool
	// Files counts the files that have it, and Missing names those that do not.
	Files   int
	Missing []string
}

// Mapping describes the job's columns.
func (j *Job) Mapping() Mapping {
	in := j.j
	m := Mapping{
		Table: in.Table.Name.String(), Exists: in.Table.Exists, TableRows: in.Table.Rows, Files: len(in.Readable()),
		Profiled: in.Profiler.Extent(), Unmapped: in.Unmapped, Warnings: in.Cautions(),
	}
	for i, c := range in.Model.Clone().Columns {
		info := in.Columns[i]
		if info.Type.Kind != "" {
			c.Type = info.Type.String()
		}
		m.Columns = append(m.Columns, MappedColumn{c, info.Note, info.Question, info.Asks, info.New, info.Files, info.Missing})
	}
	for _, c := range in.Table.Data() {
		if m.Files > 0 && !slices.ContainsFunc(in.Model.Columns, func(mc model.Column) bool { return mc.Stored() == c.Name }) {
			m.Unfilled = append(m.Unfilled, c.Name)
		}
	}
	return m
}

// Sample returns the first rows as they will land. A value that does not fit its column shows as NULL.
func (j *Job) Sample(ctx context.Context, rows int) (*session.Result, error) {
	return j.j.Sample(ctx, rows)
}

// ColumnProfile sums up one column as it will land.
type ColumnProfile = job.Stats

// Profile reads the files once more to sum up the named columns; of a large source it reads a sample.
func (j *Job) Profile(ctx context.Context, columns []string) ([]ColumnProfile, error) {
	return j.j.Stats(ctx, columns)
}
