package job

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/stagelift/stagelift/loader/internal/infer"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/ledger"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/upload"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
)

// Files is the part of a job that editing columns does not change.
type Files struct {
	*Env
	// Only holds the paths that the user marked, if any.
	Only  []string
	Table *ledger.Table
	View  *ledger.View
	Choice
	Set      *inspect.Set
	Profiler *infer.Profiler
	// Uploader is nil for staged files.
	Uploader *upload.Uploader
	// Steps are those that have run.
	Steps []*progress.Step
	// Earlier is the model of the table's last load from this machine.
	Earlier model.Model
	// Spent is set once a plan has run, after which the status and the uploads are out of date.
	Spent atomic.Bool
	// signIn is the id of the session that holds the temporary stage and formats.
	signIn string
}

// Do runs work as a step of p.
func (f *Files) Do(ctx context.Context, p *progress.Progress, name string, work func(context.Context, *progress.Step) error) error {
	step := progress.NewStep(name)
	progress.Add(p, step)
	f.Steps = append(f.Steps, step)
	return step.Run(ctx, work)
}

// openFiles lists, compares with the table, and inspects what is to be loaded.
func (e *Env) openFiles(ctx context.Context, m model.Model, only []string, p *progress.Progress) (*Files, error) {
	f := &Files{Env: e, Only: only, Table: &ledger.Table{}, signIn: e.Session.Place().Session}
	if m.Table != "" {
		name, err := e.Session.Resolve(m.Table)
		if err != nil {
			return nil, err
		}
		f.Table.Name = name
		e.Scratch.Near(name)
	}
	var all, li *source.Listing
	err := f.Do(ctx, p, "List files", func(ctx context.Context, step *progress.Step) (err error) {
		var count, size int64
		marked := marks(only)
		all, err = e.List(ctx, m, func(batch []source.File) {
			for _, file := range batch {
				if marked(file.Path) {
					count, size = count+1, size+file.Size
				}
			}
			step.Say(words.Count(count, "file") + " · " + words.Bytes(size))
		})
		if err == nil {
			li, err = narrow(all, m, only)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := f.Do(ctx, p, "Find new files", func(ctx context.Context, step *progress.Step) error { return f.compare(ctx, m, li, step) }); err != nil {
		return nil, err
	}
	f.nameGaps(all, m)
	f.newSet(0)
	if len(f.Chosen) == 0 {
		return f, nil
	}
	err = f.Do(ctx, p, "Set time zone", func(ctx context.Context, step *progress.Step) error {
		step.Say(Zone(m))
		return e.SetZone(ctx, Zone(m), true)
	})
	if err == nil {
		err = f.inspect(ctx, m, p)
	}
	return f, err
}

// compare gives each listed file its status against the table, and chooses those to load.
func (f *Files) compare(ctx context.Context, m model.Model, li *source.Listing, step *progress.Step) (err error) {
	if m.Table != "" {
		if f.Table, err = ledger.Describe(ctx, f.Session, f.Table.Name); err != nil {
			return err
		}
	}
	against := f.Table
	if m.Mode == model.Overwrite { // Every file goes into the new table, whatever the old one holds.
		against = &ledger.Table{Name: f.Table.Name}
	}
	if f.View, err = f.Ledger().Status(ctx, against, li); err != nil {
		return err
	}
	for _, run := range slices.Backward(f.View.Runs) {
		if f.Table.Exists && len(run.Loaded) > 0 && run.TableCreated == f.Table.Identity {
			f.Earlier, _ = model.Parse("", []byte(run.Model))
			break
		}
	}
	if f.Choice, err = choose(f.View, f.Table, m, f.Only); err != nil {
		return err
	}
	detail := words.Count(len(f.Chosen), "file") + " to load"
	if len(f.Only) == 0 || f.Loaded > 0 { // Of the files that are not marked, nothing is known.
		detail += fmt.Sprintf(", %d loaded before", f.Loaded)
	}
	step.Say(detail)
	return f.nameSharedDays(ctx, against)
}

// newSet makes the chosen files the items of a set. limit is that of inspect.Set.
func (f *Files) newSet(limit int) {
	f.Set = &inspect.Set{Session: f.Session, Scratch: f.Scratch, Area: f.View.Area, Limit: limit}
	f.Profiler = &infer.Profiler{Set: f.Set}
	for _, file := range f.Chosen {
		it := &inspect.Item{File: file, Location: f.View.Location(file), Records: -1}
		if f.View.Area == nil {
			it.OnDisk, it.ID = source.OnDisk(file.Key), upload.ID(it.Location, file.Tag)
		} else {
			it.Parts = []*inspect.Part{{Item: it, Key: file.Key}}
		}
		f.Set.Items = append(f.Set.Items, it)
	}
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
