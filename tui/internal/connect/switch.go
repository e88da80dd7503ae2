package connect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader"
	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/tui/internal/app"
	"github.com/stagelift/stagelift/tui/internal/dialog"
)

// part is one of the things that USE changes.
type part struct {
	word, show string
	current    func(session.Place) string
}

const warehouse = "warehouse"

var parts = []part{
	{"role", "SHOW ROLES", func(p session.Place) string { return p.Role }},
	{warehouse, "SHOW WAREHOUSES", func(p session.Place) string { return p.Warehouse }},
	{"database", "SHOW DATABASES", func(p session.Place) string { return p.Database }},
	{"schema", "SHOW SCHEMAS", func(p session.Place) string { return p.Schema }},
}

// Keys are the actions, good on any screen, that change where the console works.
func (s *Screen) Keys() []app.Binding {
	a := s.app
	blocked := cmp.Or(app.When(a.Loader == nil || a.Top() == s, "Choose a connection first."), app.When(a.Loading, "A load is running."))
	keys := []app.Binding{
		{Keys: "C", Help: "Change where you work", Disabled: blocked, Do: s.menu},
		{Help: "Use another connection", Disabled: blocked, Do: s.pickConnection},
	}
	for _, p := range parts {
		keys = append(keys, app.Binding{Help: "Use another " + p.word, Disabled: blocked, Do: func() { s.pick(p) }})
	}
	return keys
}

func (s *Screen) menu() {
	at := s.app.Loader.Session()
	choices := []dialog.Choice{{Label: "connection", Note: at.Name(), Do: s.pickConnection}}
	for _, p := range parts {
		choices = append(choices, dialog.Choice{Label: p.word, Note: p.current(at.Place()), Do: func() { s.pick(p) }})
	}
	dialog.Pick(s.app, dialog.Picker{Title: "Change", Choices: choices})
}

// warning says what is lost by starting again in Browse.
func (s *Screen) warning() string {
	step := s.app.Step()
	return app.When(step == "Map" || step == "Review", "This starts again in Browse. Save the model first to keep its edits.")
}

func (s *Screen) pickConnection() {
	choice := func(label, name string) dialog.Choice {
		note := cmp.Or(app.When(s.links[name].loader == s.app.Loader, "in use"), app.When(name != "" && name == s.last, "used last"))
		return dialog.Choice{Label: label, Note: note, Do: func() {
			s.app.Push(s)
			s.try(name)
		}}
	}
	p := dialog.Picker{Title: "Use a connection", Warning: s.warning(), Other: func(text string) dialog.Choice { return choice(text, text) }}
	if first, ok := s.links[""]; ok {
		p.Choices = append(p.Choices, choice(first.loader.Session().Name()+" (as started)", ""))
	}
	for _, name := range s.names {
		if name == s.last && name != s.app.Loader.Session().Name() {
			p.At = len(p.Choices)
		}
		p.Choices = append(p.Choices, choice(name, name))
	}
	dialog.Pick(s.app, p)
}

func (s *Screen) pick(p part) {
	a, at := s.app, s.app.Loader.Session()
	if p.word == "schema" && at.Place().Database == "" {
		a.Refuse("Choose a database first.")
		return
	}
	app.Do(a, &s.task, func(ctx context.Context) (*session.Result, error) { return at.QueryRenewing(ctx, p.show) }, func(res *session.Result, err error) {
		if err != nil {
			a.Fail(err)
			return
		}
		if a.Loading || a.Dialog != nil { // The user has gone on meanwhile.
			return
		}
		picker := dialog.Picker{Title: "Use a " + p.word, Warning: app.When(p.word != warehouse, s.warning())}
		for _, r := range res.Rows {
			name := r.Get("name")
			note := cmp.Or(app.When(name == p.current(at.Place()), "in use"), r.Get("size"))
			picker.Choices = append(picker.Choices, dialog.Choice{Label: name, Note: note, Do: func() { s.move(p, name) }})
		}
		picker.At = max(slices.IndexFunc(picker.Choices, func(c dialog.Choice) bool { return c.Label == p.current(at.Place()) }), 0)
		dialog.Pick(a, picker)
	})
}

func (s *Screen) move(p part, name string) {
	a, at := s.app, s.app.Loader.Session()
	statement := "USE " + strings.ToUpper(p.word) + " " + session.Ident(name)
	app.Do(a, &s.task, func(ctx context.Context) (*session.Result, error) { return at.QueryRenewing(ctx, statement) }, func(_ *session.Result, err error) {
		if err != nil {
			a.Fail(err)
			return
		}
		a.Warehouse = loader.Warehouse{}
		if p.word == warehouse {
			a.Awake = a.Local // Waking another warehouse needs a new yes.
		} else if !a.Loading {
			s.connected()
		}
		a.ReadWarehouse()
		a.Say("Using the " + p.word + " " + name + ".")
	})
}
