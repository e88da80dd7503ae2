// Package theme names the console's colours by role, each with a value for a
// light and for a dark background. Plain text keeps the terminal's own colours.
package theme

import (
	"os"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// shade picks among 256 colours, and falls back on one of the terminal's named ones.
func shade(light, dark, named string) lipgloss.TerminalColor {
	return lipgloss.CompleteAdaptiveColor{
		Light: lipgloss.CompleteColor{TrueColor: light, ANSI256: light, ANSI: named},
		Dark:  lipgloss.CompleteColor{TrueColor: dark, ANSI256: dark, ANSI: named},
	}
}

// The roles. No state is told by colour alone; each also has a word or a symbol.
var (
	Plain  = lipgloss.NewStyle()
	Strong = Plain.Bold(true)

	Accent, Title, Dim, Border, Success, Warning, Failure lipgloss.Style
	// Number, Time and Flag tell the kinds of values apart from text.
	Number, Time, Flag lipgloss.Style
	// Selected is the row under the cursor, and Cell the one value in it.
	Selected, Cell lipgloss.Style
	// Focus is the title of the pane that takes the keys.
	Focus lipgloss.Style
	// Brand and Badge are the labels in the header.
	Brand, Badge lipgloss.Style
)

func init() { UseColour(true) }

// UseColour sets every role. Without colour, weight and reverse video take its place.
func UseColour(on bool) {
	ink := func(light, dark, named string, otherwise lipgloss.Style) lipgloss.Style {
		if on {
			return Plain.Foreground(shade(light, dark, named))
		}
		return otherwise
	}
	Accent = ink("25", "75", "4", Plain)
	Dim = ink("241", "246", "8", Plain.Faint(true))
	Border = ink("248", "240", "8", Plain.Faint(true))
	Success = ink("22", "114", "2", Plain)
	Warning = ink("94", "215", "3", Plain)
	Failure = ink("124", "210", "1", Strong)
	Number = ink("23", "116", "6", Plain)
	Time = ink("91", "183", "5", Plain)
	Flag = ink("94", "180", "3", Plain)

	Title, Cell = Accent.Bold(true), Accent.Reverse(true)
	Brand, Badge = Title.Reverse(true), Warning.Reverse(true)
	Selected, Focus = Plain.Background(shade("254", "237", "")), Title
	if !on {
		Selected, Focus = Plain, Brand
	}
}

// HonourNoColor takes NO_COLOR to mean colour only. Lip Gloss would also drop
// bold and reverse video, and with them the cursor of a grid or a text field.
func HonourNoColor() {
	if out := termenv.NewOutput(os.Stdout); out.EnvNoColor() && out.ColorProfile() != termenv.Ascii {
		lipgloss.SetColorProfile(termenv.ANSI)
		UseColour(false)
	}
}
