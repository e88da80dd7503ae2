package preview

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/tui/internal/app"
	"github.com/stagelift/stagelift/tui/internal/dialog"
	"github.com/stagelift/stagelift/tui/internal/theme"
	"github.com/stagelift/stagelift/tui/internal/widget"
)

// Setting is one field of a model.Format, as text. The empty text means "detect".
type Setting struct {
	Name string
	// Values are the usual ones. Others may be typed.
	Values []string
	Get    func(model.Format) string
	Set    func(*model.Format, string) error
}

func text(name string, field func(*model.Format) *string, values ...string) Setting {
	return Setting{name, values,
		func(f model.Format) string { return strings.ReplaceAll(*field(&f), "\t", "tab") },
		func(f *model.Format, v string) error { *field(f) = v; return nil },
	}
}

func flag(name string, field func(*model.Format) **bool) Setting {
	words := map[bool]string{true: "yes", false: "no"}
	return Setting{name, []string{"yes", "no"},
		func(f model.Format) string {
			if on := *field(&f); on != nil {
				return words[*on]
			}
			return ""
		},
		func(f *model.Format, v string) error {
			switch v {
			case "":
				*field(f) = nil
			case "yes", "no":
				*field(f) = new(v == "yes")
			default:
				return &session.Error{What: name + " is yes or no"}
			}
			return nil
		},
	}
}

var skipLines = Setting{"skip lines", []string{"0", "1", "2", "3"},
	func(f model.Format) string {
		if f.SkipLines == nil {
			return ""
		}
		return strconv.Itoa(*f.SkipLines)
	},
	func(f *model.Format, v string) error {
		if f.SkipLines = nil; v == "" {
			return nil
		}
		n, err := strconv.Atoi(v)
		if err != nil {
			return &session.Error{What: v + " is not a number", Next: "give the number of lines above the header"}
		}
		f.SkipLines = &n
		return nil
	},
}

// Settings are the format settings that a user can override.
var Settings = []Setting{
	text("type", func(f *model.Format) *string { return &f.Type }, "csv", "json", "parquet", "avro", "orc", "xml", "xlsx"),
	text("delimiter", func(f *model.Format) *string { return &f.Delimiter }, ",", ";", "tab", "|", "none"),
	flag("header", func(f *model.Format) **bool { return &f.Header }),
	skipLines,
	text("quote", func(f *model.Format) *string { return &f.Quote }, `"`, "'", "none"),
	text("escape", func(f *model.Format) *string { return &f.Escape }, `\`, "none"),
	flag("trim", func(f *model.Format) **bool { return &f.Trim }),
	text("line ending", func(f *model.Format) *string { return &f.LineEnding }, "lf", "crlf", "cr"),
	text("encoding", func(f *model.Format) *string { return &f.Encoding }, "utf-8", "windows-1252", "iso-8859-1", "utf-16le", "shift_jis"),
	text("decimal mark", func(f *model.Format) *string { return &f.Decimal }, ".", ","),
	text("sheet", func(f *model.Format) *string { return &f.Sheet }),
}

// SettingIn is the index in Settings of the one that a message is about, or -1.
func SettingIn(message string) int {
	name := widget.FormatSetting(message)
	return slices.IndexFunc(Settings, func(s Setting) bool { return s.Name == name })
}

// Describe spells the settings of f that are not left to detection.
func Describe(f model.Format) string {
	var set []string
	for _, s := range Settings {
		set = append(set, app.When(s.Get(f) != "", s.Name+" "+s.Get(f)))
	}
	return widget.Dots(set...)
}

// Pick offers the settings of f, beginning on the one that a message is about.
func Pick(a *app.App, f model.Format, message string, changed func(model.Format)) {
	p := dialog.Picker{Title: "Format", At: max(SettingIn(message), 0)}
	for _, s := range Settings {
		p.Choices = append(p.Choices, dialog.Choice{Label: s.Name, Note: cmp.Or(s.Get(f), "detect"), Do: func() { s.Choose(a, f, changed) }})
	}
	dialog.Pick(a, p)
}

// Choose offers the setting's values and hands over f with the one chosen.
func (s Setting) Choose(a *app.App, f model.Format, changed func(model.Format)) {
	choice := func(value string) dialog.Choice {
		return dialog.Choice{Label: cmp.Or(value, "detect"), Do: func() { s.apply(a, f, value, changed) }}
	}
	choices := []dialog.Choice{choice("")}
	for _, value := range s.Values {
		choices = append(choices, choice(value))
	}
	dialog.Pick(a, dialog.Picker{Title: "Choose or type the " + s.Name, Choices: choices, At: slices.Index(s.Values, s.Get(f)) + 1, Other: choice})
}

func (s Setting) apply(a *app.App, f model.Format, value string, changed func(model.Format)) {
	if err := cmp.Or(s.Set(&f, value), model.Model{Format: f}.Validate()); err != nil {
		a.Fail(err)
		return
	}
	changed(f)
}

// FormatPane edits a format beside the preview, which redraws on each change.
type FormatPane struct{ cursor widget.Cursor }

// Select moves to the setting that a message is about, if there is one.
func (p *FormatPane) Select(message string) {
	if i := SettingIn(message); i >= 0 {
		p.cursor.At = i
	}
}

// Bindings lists the keys that change f.
func (p *FormatPane) Bindings(a *app.App, f model.Format, changed func(model.Format)) []app.Binding {
	s := Settings[p.cursor.At]
	cycle := func(by int) func() {
		return func() {
			values := append([]string{""}, s.Values...)
			at := max(slices.Index(values, s.Get(f)), 0)
			s.apply(a, f, values[(at+by+len(values))%len(values)], changed)
		}
	}
	return append([]app.Binding{
		{Keys: "l right space", Hint: "next value", Help: "Try the next value", Do: cycle(1)},
		{Keys: "h left", Help: "Try the previous value", Do: cycle(-1)},
		{Keys: "enter", Hint: "choose", Help: "Choose or type a value", Do: func() { s.Choose(a, f, changed) }},
		{Keys: "x", Hint: "detect all", Help: "Detect every setting again", Do: func() { changed(model.Format{}) }},
	}, app.Vertical(p.cursor.Page(), func(by int) { p.cursor.Move(by, len(Settings)) })...)
}

// View draws the settings of f, and what was detected for the others.
func (p *FormatPane) View(f, detected model.Format, w, h int) []string {
	iw, ih := widget.Inner(w, h)
	lines := p.cursor.Lines(len(Settings), ih, func(i int) string {
		s := Settings[i]
		value := theme.Title.Render(widget.Fit(widget.Clean(s.Get(f)), 13)) + "set"
		if found := s.Get(detected); s.Get(f) == "" {
			value = widget.Fit(widget.Clean(found), 13) + theme.Dim.Render(cmp.Or(app.When(found != "", "detected"), "automatic"))
		}
		return widget.Row(widget.Fit(s.Name, 14)+value, iw, i == p.cursor.At, true)
	})
	return widget.Pane{Title: "Format", Foot: "for the files of this folder", Focused: true}.Draw(lines, w, h)
}
