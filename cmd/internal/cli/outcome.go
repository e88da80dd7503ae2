package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/stagelift/stagelift/loader"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/tui"
)

// loadModel is load for a model. One that ends before it has a run is recorded as a run
// all the same, or else `undo last` after the failure would take back the good load before it.
func (a *app) loadModel(ctx context.Context, m model.Model, yes bool) error {
	var signedIn *loader.Loader
	err := a.load(ctx, "Loading "+m.Table, yes, func(ctx context.Context, l *loader.Loader, p *loader.Progress) (*loader.Job, error) {
		signedIn = l
		return opening(m)(ctx, l, p)
	})
	if err == nil || signedIn == nil || a.global.readOnly {
		return err
	}
	if res, ok := a.document.(*loader.Result); ok && res.Run == "" {
		if recordErr := signedIn.RecordRefusal(m, err); recordErr != nil {
			a.warn("`last` still means the run before this one: " + recordErr.Error())
		}
	}
	return err
}

// stoppedError is a cancel that knows what became of the work.
type stoppedError struct{ failure session.Error }

func (e *stoppedError) Error() string { return e.failure.What }
func (e *stoppedError) Unwrap() error { return context.Canceled }

// runConsole is tui.Run, and after a cancel tells whether rows landed, since the screen that would have is gone.
func runConsole(ctx context.Context, o tui.Options) error {
	var mu sync.Mutex
	var loaders []*loader.Loader
	connect := o.Connect
	o.Connect = func(ctx context.Context, name string) (tui.Connection, error) {
		c, err := connect(ctx, name)
		mu.Lock()
		defer mu.Unlock()
		if c.Loader != nil {
			loaders = append(loaders, c.Loader)
		}
		return c, err
	}
	err := tui.Run(ctx, o)
	if !errors.Is(err, context.Canceled) {
		return err
	}
	mu.Lock()
	defer mu.Unlock()
	for _, l := range slices.Backward(loaders) {
		if e, ok := l.LastRun(); ok {
			return stoppedAfter(e)
		}
	}
	return &stoppedError{session.Error{What: "cancelled; no load had begun", Next: "run the same command again to go on"}}
}

func stoppedAfter(e loader.Event) error {
	landed := "loaded nothing into " + e.Table
	if e.Rows > 0 {
		landed = fmt.Sprintf("loaded %s from %s into %s", count(e.Rows, "row"), count(int64(e.Files), "file"), e.Table)
	}
	next := "`stagelift history` lists the runs"
	if e.Status == "cancelled" {
		next = "`stagelift resume " + e.Run + "` goes on from there"
	}
	return &stoppedError{session.Error{What: fmt.Sprintf("cancelled; the last run, %s (%s), %s", e.Run, e.Status, landed), Next: next}}
}
