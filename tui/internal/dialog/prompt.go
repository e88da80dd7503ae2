// Package dialog holds what lies over a screen and takes its keys: a prompt for
// text, a fuzzy picker, and the filter line of a list.
package dialog

import (
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/tui/internal/app"
	"github.com/stagelift/stagelift/tui/internal/theme"
	"github.com/stagelift/stagelift/tui/internal/widget"
)

// field is one line of text. Its cursor does not blink, so an idle console stays idle.
type field struct{ textinput.Model }

func newField(prompt, value string) field {
	f := field{textinput.New()}
	f.Prompt, f.PromptStyle = prompt, theme.Title
	f.Cursor.SetMode(cursor.CursorStatic)
	f.KeyMap.Paste.SetEnabled(false) // The terminal pastes; this key would start a program.
	f.Focus()
	f.SetValue(session.Printable(value))
	return f
}

// flatten puts pasted text on one line.
var flatten = strings.NewReplacer("\r", " ", "\n", " ", "\t", " ")

func (f *field) key(key tea.KeyMsg) {
	key.Runes = []rune(session.Printable(flatten.Replace(string(key.Runes))))
	f.Model, _ = f.Update(key)
}

func (f *field) draw(w int) string {
	if w -= 3; f.Width != w {
		// The field works out what is visible only when its cursor moves.
		at := f.Position()
		f.Width = w
		f.CursorStart()
		f.CursorEnd()
		f.SetCursor(at)
	}
	return f.View()
}

func boxWidth(w int) int { return min(w-4, 76) }

// Prompt asks for one line of text. All its texts are plain.
type Prompt struct {
	Title, Text, Warning string
	// Value is the text to begin with. Typing replaces it, unless Extend says that it is only the start of the answer.
	Value  string
	Extend bool
	// proposed holds while typing would replace the text. Ask sets it.
	proposed bool
	// Secret hides what is typed.
	Secret bool
	// Verb names what enter does.
	Verb string
	// Check, if set, keeps the prompt open with its error.
	Check  func(string) error
	Submit func(string)

	app   *app.App
	field field
	err   error
}

// Ask opens p.
func Ask(a *app.App, p Prompt) {
	p.app, p.field = a, newField("› ", p.Value)
	if p.proposed = p.Value != "" && !p.Extend; p.Secret {
		p.field.EchoMode = textinput.EchoPassword
	}
	a.Dialog = &p
}

// Key edits, accepts or abandons the text.
func (p *Prompt) Key(key tea.KeyMsg) {
	p.err = nil
	switch key.Type {
	case tea.KeyEsc:
		p.app.Dialog = nil
	case tea.KeyEnter:
		value := p.field.Value()
		if value == session.Printable(p.Value) {
			value = p.Value
		}
		if p.Check != nil {
			if p.err = p.Check(value); p.err != nil {
				return
			}
		}
		p.app.Dialog = nil
		p.Submit(value)
	default:
		if p.proposed && key.Type == tea.KeyRunes {
			p.field.Reset()
		}
		p.proposed = false
		p.field.key(key)
	}
}

// Hints lists the prompt's keys.
func (p *Prompt) Hints() []app.Binding {
	hints := []app.Binding{{Keys: "enter", Hint: p.Verb}, {Keys: "esc", Hint: "cancel"}}
	if p.proposed {
		return append(hints, app.Binding{Keys: "type", Hint: "to replace"}, app.Binding{Keys: "→", Hint: "edit"})
	}
	return append(hints, app.Binding{Keys: "ctrl+u", Hint: "clear"})
}

// Draw puts the prompt over body.
func (p *Prompt) Draw(body []string, w int) []string {
	inner, _ := widget.Inner(boxWidth(w), 0)
	var lines []string
	if p.Warning != "" {
		lines = widget.Bullet(theme.Warning, "!", p.Warning, inner)
	}
	if p.Text != "" {
		lines = append(lines, widget.Wrap(theme.Dim, p.Text, inner)...)
	}
	p.field.TextStyle = theme.Plain
	if p.proposed {
		p.field.TextStyle = theme.Title
	}
	lines = append(lines[:min(len(lines), len(body)-5)], "", p.field.draw(inner))
	if p.err != nil {
		lines = append(lines, p.app.Keys().Problem(p.err, inner)...)
	}
	pane := widget.Pane{Title: p.Title, Focused: true}
	return widget.Over(body, pane.Draw(lines, boxWidth(w), min(len(lines)+2, len(body))), w)
}
