package cli

import (
	"context"

	"github.com/stagelift/stagelift/loader"
	"github.com/stagelift/stagelift/loader/model"
)

// opener opens the job that a command works on.
type opener func(context.Context, *loader.Loader, *loader.Progress) (*loader.Job, error)

// opening is the opener of a model's load.
func opening(m model.Model) opener {
	return func(ctx context.Context, l *loader.Loader, p *loader.Progress) (*loader.Job, error) {
		return l.Open(ctx, loader.Request{Model: m}, p)
	}
}

// read signs in and reads a load's files, showing the steps on a terminal only.
func (a *app) read(ctx context.Context, title string, open opener, then func(context.Context, *loader.Job, *loader.Progress) error) error {
	return a.withProgress(ctx, title, func(ctx context.Context, l *loader.Loader, p *loader.Progress) error {
		job, err := open(ctx, l, p)
		if err != nil {
			return err
		}
		return then(ctx, job, p)
	})
}

// withProgress signs in and does something whose steps are shown on a terminal only.
func (a *app) withProgress(ctx context.Context, title string, do func(context.Context, *loader.Loader, *loader.Progress) error) error {
	l, err := a.connect(ctx)
	if err != nil {
		return err
	}
	p := &loader.Progress{}
	work := func(ctx context.Context) error { return do(ctx, l, p) }
	if !isTerminal(a.err) {
		return work(ctx)
	}
	return a.watch(ctx, title, p, work)
}
