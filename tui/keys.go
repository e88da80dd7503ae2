package tui

import (
	"cmp"
	"context"
	"strings"

	"github.com/stagelift/stagelift/tui/internal/app"
	"github.com/stagelift/stagelift/tui/internal/dialog"
	"github.com/stagelift/stagelift/tui/internal/draft"
	"github.com/stagelift/stagelift/tui/internal/history"
	"github.com/stagelift/stagelift/tui/internal/recent"
	"github.com/stagelift/stagelift/tui/internal/view"
)

// bindings are all the keys that work now.
func (r *root) bindings() []app.Binding { return append(r.screenKeys(), r.globalKeys()...) }

// screenKeys are those of the screen in view. History is opened from here, since it leads to a Result in turn.
func (r *root) screenKeys() []app.Binding {
	keys := r.app.Top().Bindings()
	if s, ok := r.app.Top().(interface{ Table() string }); ok && s.Table() != "" {
		keys = append(keys, app.Binding{Keys: "H", Hint: "history", Help: "Show the table's history", Do: func() { history.Open(r.app, s.Table()) }})
	}
	return keys
}

// globalKeys work on every screen that does not bind them itself.
func (r *root) globalKeys() []app.Binding {
	a := r.app
	keys := []app.Binding{
		{Keys: "?", Help: "Show the keys", Do: func() { view.ShowHelp(a, r.screenKeys(), r.globalKeys()) }},
		{Keys: ":", Help: "Find any action by name", Do: r.palette, Motion: true},
		{Keys: "@", Hint: "statements", Help: "Show the statements that ran", Do: func() { view.ShowStatements(a) },
			Disabled: app.When(a.Loader == nil, "There is no connection yet.")},
	}
	keys = append(keys, r.connect.Keys()...)
	if r.newDay != nil {
		keys = append(keys, app.Binding{Keys: "+", Hint: "add a day", Help: "Add the next day's orders to the demo", Do: r.addDay})
	}
	return append(append(keys, recent.Keys(a)...), r.quitKey())
}

func (r *root) quitKey() app.Binding {
	return app.Binding{Keys: "q ctrl+c", Hint: "quit", Help: "Quit", Do: func() {
		quit := func() { draft.BeforeQuitting(r.app, r.stop) }
		if !r.app.Loading {
			quit()
			return
		}
		dialog.Confirm(r.app, "Quit?", "A load is running. What it has not committed will be rolled back.", "cancel it and quit", quit)
	}}
}

func (r *root) palette() {
	p := dialog.Picker{Title: "Commands"}
	taken := map[string]bool{}
	for _, b := range r.bindings() {
		note := "" // The first of its keys that no earlier action has.
		for key := range strings.FieldsSeq(b.Keys) {
			note, taken[key] = cmp.Or(note, app.When(!taken[key], key)), true
		}
		if !b.Motion {
			p.Choices = append(p.Choices, dialog.Choice{Label: b.Help, Note: note, Dimmed: b.Disabled != "", Do: func() { r.take(b.Help) }})
		}
	}
	dialog.Pick(r.app, p)
}

// take looks an action up again, since a reply may have changed the screen under the palette.
func (r *root) take(help string) {
	for _, b := range r.bindings() {
		if b.Help == help {
			r.app.Take(b)
			return
		}
	}
	r.app.Refuse("That is no longer possible here.")
}

func (r *root) addDay() {
	a, write := r.app, r.newDay
	app.Do(a, new(app.Task), func(context.Context) (string, error) { return write() }, func(name string, err error) {
		if err != nil {
			a.Fail(err)
			return
		}
		a.Changes++
		a.Show()
		a.Say("Added " + name + ".")
	})
}
