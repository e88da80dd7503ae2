package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/diagnose"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/journal"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/session"
)

// addTidying adds the steps that run however the load ends.
func (p *Plan) addTidying() {
	j := p.Job
	tidy := func(step string, sql []string, do func(context.Context, *progress.Step) error) {
		p.ops = append(p.ops, op{step: step, sql: sql, do: do, tidy: true})
	}
	if len(p.Items) == 0 && j.Query == nil && j.Table.Locked {
		p.addLeftovers()
	}
	var drops []string
	for _, name := range p.landingNames {
		drops = append(drops, "DROP TABLE IF EXISTS "+name)
	}
	if slices.Sort(drops); len(drops) > 0 {
		tidy("Drop landing table", drops, nil)
	}
	if u := j.Uploader; u != nil {
		tidy("Remove uploads", u.Store.RemoveSQL(u.Prefix()), func(ctx context.Context, _ *progress.Step) error { return u.Remove(ctx) })
	}
	if slices.ContainsFunc(p.ops, func(o op) bool { return o.step == lockStep }) {
		tidy(unlockStep, []string{p.dropSQL()}, func(ctx context.Context, _ *progress.Step) error {
			if p.staging {
				return errors.New("the lock stays, to lead the next run to the staging table")
			}
			p.noteLastChange(ctx)
			return p.release(ctx)
		})
	}
}

// finish takes back what a failure left half done, explains it, and runs the steps that remain.
func (p *Plan) finish(ctx context.Context, err error, steps []*progress.Step, groups [][]op, prog *progress.Progress) error {
	if err != nil && (p.open != nil || p.made || p.staging && !p.swapped || len(p.added) > 0) {
		step := progress.NewStep("Roll back")
		progress.Insert(prog, step)
		if undoErr := step.Run(ctx, func(ctx context.Context, _ *progress.Step) error { return p.persist(ctx, p.takeBack) }); undoErr != nil {
			p.warn("the clean-up did not finish (%s); the next run clears what is left", undoErr)
		}
	}
	if len(p.suspects) > 0 && ctx.Err() == nil {
		step := progress.NewStep("Find bad rows")
		progress.Insert(prog, step)
		cause := err
		_ = step.Run(ctx, func(ctx context.Context, step *progress.Step) error {
			err = p.explain(ctx, cause, "", p.suspects, step)
			return nil
		})
	}
	for i, ops := range groups {
		switch {
		case len(ops) == 0 || steps[i].Snapshot().State != progress.Waiting:
		case ops[0].step == unlockStep && !p.locked:
			p.noteLastChange(context.WithoutCancel(ctx)) // A role that may not lock has loaded all the same.
			steps[i].Skip()
		case ops[0].tidy && (err == nil || p.swapped || ops[0].step != dropOldStep):
			tidyErr := steps[i].Run(ctx, func(ctx context.Context, step *progress.Step) error {
				return p.persist(ctx, func(ctx context.Context) error { return p.runOps(ctx, ops, step) })
			})
			if tidyErr != nil {
				p.warn("%s did not finish (%s); the next run clears what is left", strings.ToLower(ops[0].step), tidyErr)
			}
		case err == nil: // Hooks and the removal of source files, which follow an overwrite's DROP.
			err = steps[i].Run(ctx, func(ctx context.Context, step *progress.Step) error { return p.runOps(ctx, ops, step) })
		default:
			steps[i].Skip()
		}
	}
	return err
}

// takeBack is safe to repeat.
func (p *Plan) takeBack(ctx context.Context) error {
	s := p.Job.Session
	if p.open != nil {
		if err := s.Exec(ctx, "ROLLBACK"); err != nil {
			return err
		}
		if !p.unsure && p.open.id != "" {
			p.note(journal.Entry{Settled: &journal.Settled{ID: p.open.id}})
		}
		p.open = nil
	}
	untouched := len(p.committed) == 0 && !p.unsure
	var err error
	switch {
	case p.staging && !p.swapped:
		err = s.Exec(ctx, "DROP TABLE IF EXISTS "+p.into.String())
		p.staging = err != nil
	case p.made && untouched:
		err = s.Exec(ctx, "DROP TABLE IF EXISTS "+p.into.String())
	case len(p.added) > 0 && untouched:
		err = p.dropAdded(ctx)
	}
	return err
}

// explain replaces a data error by the first problem that a dry run finds, which has the user's own line.
// The problems of the file lead, if one is named, come before all others.
func (p *Plan) explain(ctx context.Context, cause error, lead string, items []*inspect.Item, step *progress.Step) error {
	findings, err := diagnose.Check(ctx, p.Job, items, step)
	if err != nil || findings.Err() == nil {
		return cmp.Or(ctx.Err(), cause)
	}
	p.findings, p.aborted = findings, true
	e := session.Explain(findings.ErrIn(lead))
	if e.Err = cause; len(findings.Problems) > 1 {
		e.Next += "; `stagelift errors " + p.id + "` lists them all"
	}
	return e
}
