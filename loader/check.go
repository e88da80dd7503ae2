package loader

import (
	"context"
	"errors"

	"github.com/stagelift/stagelift/loader/internal/diagnose"
	"github.com/stagelift/stagelift/loader/internal/job"
	"github.com/stagelift/stagelift/loader/internal/problem"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/run"
	"github.com/stagelift/stagelift/session"
)

type (
	// Report is the rows and files that a load cannot take.
	Report = problem.Report
	// Problem is one bad value, bad row or unreadable file.
	Problem = problem.Problem
	// Cause is the problems of one kind in one column.
	Cause = problem.Cause
	// FailedFile is a file that a run left out whole, and why.
	FailedFile = run.FailedFile
	// Fix is a changed model that gets past a cause; pass it to Job.Edit.
	Fix = diagnose.Fix
)

// Check is a dry run: it finds every row that the load would refuse, and changes no table.
func (j *Job) Check(ctx context.Context, p *Progress) (*Report, error) {
	in := j.j
	if in.Spent.Load() { // Its uploads are gone.
		fresh, err := j.Edit(ctx, j.Model(), p)
		if err != nil {
			return nil, err
		}
		in = fresh.j
	}
	if in.Query != nil {
		return nil, &session.Error{What: "a model that runs a query has no files to check", Next: "`stagelift plan` compiles it", Usage: true}
	}
	var report *Report
	step := progress.NewStep("Check rows")
	progress.Add(p, step)
	err := step.Run(ctx, func(ctx context.Context, step *progress.Step) error {
		found, err := diagnose.Check(ctx, in, in.Belonging(), step)
		if err != nil {
			return err
		}
		if report = &found.Report; in.Given != nil {
			return nil
		}
		report.Unchecked = diagnose.Unchecked(in)
		refusal := run.Admit(in) // Sound rows are no promise if the load would be refused as a whole.
		if len(report.Problems) == 0 {
			return refusal
		}
		report.Problems = append(report.Problems, run.NewColumns(in)...)
		if added, ok := errors.AsType[*job.NewColumns](refusal); !ok || len(added.Problems) == 0 {
			report.Refusal = refusal
		}
		return nil
	})
	return report, err
}

// Fixes proposes changes of the model that get past a cause, those that keep every row first.
func (j *Job) Fixes(c Cause) []Fix { return diagnose.Fixes(j.j, c) }

// Errors returns the problems that a run met; id is a run's id or "last". It sends no statement.
func (l *Loader) Errors(id string) (*Report, error) {
	r, err := l.env.Journal.Find(id)
	switch {
	case err != nil:
		return nil, err
	case r.Report != nil:
		return r.Report, nil
	case r.End != nil && r.End.Error != "" && r.End.Status != run.Cancelled:
		return &Report{Problems: []Problem{{Message: r.End.Error, Cause: "the run failed", Next: "`stagelift resume " + r.Run + "` tries it again"}}}, nil
	}
	return &Report{}, nil
}
