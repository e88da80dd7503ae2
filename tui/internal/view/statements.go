package view

import (
	"slices"
	"strings"
	"time"

	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/tui/internal/app"
	"github.com/stagelift/stagelift/tui/internal/theme"
	"github.com/stagelift/stagelift/tui/internal/widget"
)

// Statements is the log of what was sent, newest first. It reads the session's
// log for each frame, so it follows a running load.
type Statements struct {
	app    *app.App
	cursor widget.Cursor
	count  int
}

// ShowStatements opens the log.
func ShowStatements(a *app.App) { a.Push(&Statements{app: a}) }

// read returns the log and keeps the cursor on its statement, unless it follows the newest.
func (s *Statements) read() []session.Statement {
	log := s.app.Loader.Session().Statements()
	slices.Reverse(log)
	if s.cursor.At > 0 {
		s.cursor.Move(len(log)-s.count, len(log))
	}
	s.count = len(log)
	return log
}

// Bindings implements app.Screen.
func (s *Statements) Bindings() []app.Binding {
	log := s.read()
	var selected session.Statement
	if len(log) > 0 {
		selected = log[s.cursor.At]
	}
	none := app.When(len(log) == 0, "No statement has run yet.")
	return append([]app.Binding{
		{Keys: "enter", Hint: "open", Help: "Show the statement in full", Disabled: none, Do: func() {
			ShowText(s.app, "Statement", selected.SQL, func(w int) []string { return statementDetail(selected, w) })
		}},
		{Keys: "y", Hint: "copy SQL", Help: "Copy the statement", Disabled: none, Do: func() { s.app.Copy("the statement", selected.SQL) }},
		{Keys: "Y", Hint: "copy query id", Help: "Copy the query id", Disabled: app.When(selected.QueryID == "", "It has no query id."),
			Do: func() { s.app.Copy("the query id", selected.QueryID) }},
		{Keys: "esc @ q", Hint: "back", Help: "Go back", Do: s.app.Back},
	}, app.Vertical(s.cursor.Page(), func(by int) { s.cursor.Move(by, len(log)) })...)
}

// View implements app.Screen.
func (s *Statements) View(w, h int) []string {
	log := s.read()
	list := widget.Pane{Title: "Statements", Foot: widget.Count(len(log), "statement") + ", newest first", Focused: true}
	if len(log) == 0 {
		return list.Draw([]string{theme.Dim.Render("No statement has run yet.")}, w, h)
	}
	top := h * 11 / 20
	iw, ih := widget.Inner(w, top)
	rows := s.cursor.Lines(len(log), ih, func(i int) string { return widget.Row(statementLine(log[i]), iw, i == s.cursor.At, true) })
	list.Scroll = s.cursor.Extent()
	selected := log[s.cursor.At]
	selected.SQL = selected.SQL[:min(len(selected.SQL), iw*h)] // More cannot be on the screen.
	detail := widget.Pane{Title: "SQL"}
	if selected.QueryID != "" {
		detail.Foot = "query id " + selected.QueryID
	}
	return append(list.Draw(rows, w, top), detail.Draw(statementDetail(selected, iw), w, h-top)...)
}

func statementLine(st session.Statement) string {
	sign, took := theme.Success.Render("✓"), st.Took
	if st.Running {
		sign, took = widget.Spinner(), time.Since(st.Started)
	} else if st.Failure != "" {
		sign = theme.Failure.Render("✗")
	}
	start := strings.Join(strings.Fields(st.SQL[:min(len(st.SQL), 600)]), " ")
	return sign + " " + theme.Dim.Render(st.Started.Format(time.TimeOnly)+widget.Right(widget.Duration(took), 7)) + "  " + widget.Clean(start)
}

func statementDetail(st session.Statement, w int) []string {
	if st.Failure == "" {
		return widget.SQL(st.SQL, w)
	}
	return append(widget.Bullet(theme.Failure, "✗", st.Failure, w), widget.SQL(st.SQL, w)...)
}
