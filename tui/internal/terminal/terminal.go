// Package terminal holds what the console says to the terminal beside its
// frames: the question about the background colour, and the clipboard.
package terminal

import (
	"io"
	"os"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"github.com/stagelift/stagelift/tui/internal/terminal/early"
)

func init() { early.Restore() }

// ThemeFromEnv applies the background that STAGELIFT_THEME or COLORFGBG names.
// It reports whether the user chose it, which leaves nothing to ask.
func ThemeFromEnv() (chosen bool) {
	theme, colours := os.Getenv("STAGELIFT_THEME"), os.Getenv("COLORFGBG")
	if theme == "light" || theme == "dark" {
		lipgloss.SetHasDarkBackground(theme == "dark")
		return true
	}
	lipgloss.SetHasDarkBackground(!strings.HasSuffix(colours, ";15") && !strings.HasSuffix(colours, ";7"))
	return false
}

// AskBackground asks for the background colour and does not wait. The answer,
// if one comes, arrives among the keys, where a Background picks it out.
func AskBackground(w io.Writer) tea.Cmd {
	return func() tea.Msg {
		_, _ = io.WriteString(w, ansi.RequestBackgroundColor) // Without an answer the theme stays as it is.
		return nil
	}
}

// Background recognises the terminal's answer, which Bubble Tea delivers as
// alt+], some text, and a terminator.
type Background struct {
	reading bool
	answer  string
}

// Take reports whether key was part of the answer, and applies a complete one.
func (b *Background) Take(key tea.KeyMsg) bool {
	const start = "11;rgb"
	switch name := key.String(); {
	case name == "alt+]":
		b.reading, b.answer = true, ""
	case !b.reading:
	case name == "ctrl+g" || name == `alt+\`:
		b.reading = false
		if c := ansi.XParseColor(strings.TrimPrefix(b.answer, "11;")); c != nil {
			red, green, blue, _ := c.RGBA()
			lipgloss.SetHasDarkBackground(red+green+blue < 3*0x8000)
		}
		return true
	default:
		b.answer += string(key.Runes)
		b.reading = key.Type == tea.KeyRunes && (strings.HasPrefix(start, b.answer) || strings.HasPrefix(b.answer, start))
	}
	return b.reading
}
