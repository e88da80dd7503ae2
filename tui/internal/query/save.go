package query

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/stagelift/stagelift/loader"
	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/tui/internal/app"
	"github.com/stagelift/stagelift/tui/internal/dialog"
	"github.com/stagelift/stagelift/tui/internal/widget"
)

// saving is a result on its way into a file.
type saving struct {
	task app.Task
	rows atomic.Int64
}

// askPath asks where to save, beginning with name. warning says why that has just failed.
func (s *Screen) askPath(name, warning string) {
	text := "All " + widget.Count(len(s.result.Rows), "row") + ", in the order shown."
	if s.result.More {
		text = "The query runs again, and all its rows are saved, not only the first " + widget.Count(mostRows, "row") + "."
	}
	dialog.Ask(s.app, dialog.Prompt{
		Title: "Save the result as CSV", Text: text, Verb: "save", Value: name, Warning: warning,
		Check: func(name string) error {
			if info, err := os.Stat(app.Path(name)); strings.TrimSpace(name) == "" || strings.HasSuffix(app.Path(name), "/") || err == nil && !info.Mode().IsRegular() {
				return &session.Error{What: "name a file, such as result.csv"}
			}
			return nil
		},
		Submit: func(name string) { s.save(app.Path(name), false) },
	})
}

func (s *Screen) save(name string, replace bool) {
	data, r, shown, count := s.data, *s.result, s.grid.Rows, &s.saving.rows
	count.Store(0)
	app.Do(s.app, &s.saving.task, func(ctx context.Context) (formulas int, err error) {
		err = writeFile(name, replace, func(file io.Writer) error {
			w := loader.NewCSV(file, r.Columns)
			write := func(row session.Row) error {
				count.Add(1)
				return w.Write(row)
			}
			var err error
			if r.More {
				err = data.Each(ctx, r.query, write)
			}
			for i := 0; !r.More && i < len(shown) && err == nil; i++ {
				err = write(shown[i])
			}
			if formulas = w.Formulas; err != nil {
				return err
			}
			return w.Flush()
		})
		return formulas, err
	}, func(formulas int, err error) {
		_, ofDisk := errors.AsType[*fs.PathError](err)
		switch {
		case errors.Is(err, fs.ErrExist) && s.app.Top() == s:
			dialog.Confirm(s.app, "Replace the file?", name+" exists already.", "replace it", func() { s.save(name, true) })
		case errors.Is(err, context.Canceled):
			s.app.Refuse("Saving was cancelled; nothing was written.")
		case ofDisk && s.app.Top() == s && s.result != nil:
			s.askPath(name, "Cannot save there: "+err.Error()+".")
		case ofDisk:
			s.app.Fail(&session.Error{What: "cannot save the result: " + err.Error(), Next: "choose a path that you can write to"})
		case err != nil:
			s.app.Fail(err)
		default:
			s.app.Say("Saved " + widget.Count(count.Load(), "row") + " to " + name + "." +
				app.When(formulas > 0, " A ' was put before "+widget.Count(formulas, "value")+" that a spreadsheet would run as a formula."))
		}
	})
}

// writeFile writes all of a file or none of it, in a folder that it makes if need be.
// Unless told to replace a file that exists, it fails with fs.ErrExist.
func writeFile(name string, replace bool, fill func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	first, mode := name, fs.FileMode(0o666)
	if info, err := os.Stat(name); replace {
		if first += "." + rand.Text()[:8] + ".part"; err == nil {
			mode = info.Mode().Perm()
		}
	}
	file, err := os.OpenFile(first, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err = errors.Join(fill(file), file.Close()); err == nil && replace {
		err = os.Rename(first, name)
	}
	if err != nil {
		return errors.Join(err, os.Remove(first))
	}
	return nil
}
