package draft

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/tui/internal/app"
	"github.com/stagelift/stagelift/tui/internal/dialog"
)

// SaveKey writes the model to a file.
func (d *Draft) SaveKey() app.Binding {
	return app.Binding{Keys: "s", Hint: "save model", Help: "Save the model, to load with it again", Do: d.askPath,
		Disabled: app.When(d.Job == nil, "The files have not been read yet.")}
}

// BeyondChoice warns, if only some files were chosen, that what is made of the model takes them all.
func (d *Draft) BeyondChoice(what string) string {
	return app.When(len(d.only) > 0, what+" takes all of "+d.Model.Source+", not only the files that you chose.")
}

func (d *Draft) askPath() {
	table, _ := session.ParseName(d.Model.Table) // The loader has accepted it.
	dialog.Ask(d.app, dialog.Prompt{
		Title: "Save the model", Verb: "save",
		Text:    "`stagelift load FILE` then repeats this load, with no questions.",
		Warning: d.BeyondChoice("A model"),
		Value:   cmp.Or(d.Path, d.app.ModelPath, strings.ToLower(table.Object)+".yml"), Proposed: true,
		Check: func(name string) error {
			if ext := filepath.Ext(name); ext != ".yml" && ext != ".yaml" {
				return &session.Error{What: "a model's name ends in .yml or .yaml"}
			}
			return nil
		},
		Submit: func(name string) { d.save(app.Path(name), name == d.Path) },
	})
}

func (d *Draft) save(name string, replace bool) {
	m := d.Model.Clone()
	m.BreakLock = false // Consent to break one lock is not consent to break them all.
	app.Do(d.app, new(app.Task), func(context.Context) (taken bool, err error) {
		if _, err := os.Stat(name); err == nil && !replace {
			return true, nil
		}
		return false, m.Save(name)
	}, func(taken bool, err error) {
		switch {
		case err != nil:
			d.app.Fail(err)
		case taken:
			dialog.Confirm(d.app, "Replace the file?", name+" exists already.", "replace it", func() { d.save(name, true) })
		default:
			d.unsaved, d.Path = false, name
			d.app.RememberModel(name)
			d.app.Say("Saved. To load with it: stagelift load " + name)
		}
	})
}
