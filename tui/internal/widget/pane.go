package widget

import (
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"github.com/stagelift/stagelift/tui/internal/theme"
)

// Pane is a box with plain text in its top and bottom borders.
type Pane struct {
	Title, Foot string
	Focused     bool
	// Scroll puts a scrollbar in the right border.
	Scroll Extent
}

// Inner is the room for content in a pane of w by h cells.
func Inner(w, h int) (int, int) { return max(w-4, 1), max(h-2, 0) }

// Draw returns exactly h lines of w cells.
func (p Pane) Draw(content []string, w, h int) []string {
	edge, title := theme.Border, theme.Strong
	if p.Focused {
		edge, title = theme.Accent, theme.Focus
	}
	label := func(style lipgloss.Style, text string) (styled, rule string) {
		if text != "" {
			styled = style.Render(" " + text + " ")
		}
		return styled, strings.Repeat("─", max(w-3-Width(styled), 0))
	}
	iw, ih := Inner(w, h)
	head, rule := label(title, CutLeft(Clean(p.Title), w-6))
	lines := []string{edge.Render("╭─") + head + edge.Render(rule+"╮")}
	side := edge.Render("│")
	from, to := p.Scroll.thumb(ih)
	for i, line := range Block(content, iw, ih) {
		right := side
		if i >= from && i < to {
			right = edge.Render("┃")
		}
		lines = append(lines, side+" "+line+" "+right)
	}
	foot, rule := label(theme.Dim, Cut(Clean(p.Foot), w-6))
	return append(lines, edge.Render("╰"+rule)+foot+edge.Render("─╯"))
}

// Centre puts lines, as one block, in the upper middle of w by h cells.
func Centre(lines []string, w, h int) []string {
	widest := 0
	for _, line := range lines {
		widest = max(widest, Width(line))
	}
	out := make([]string, max(h-len(lines), 0)*2/5)
	for _, line := range lines {
		out = append(out, Spaces((w-widest)/2)+line)
	}
	return out
}

// Block cuts or pads lines to exactly w by h cells.
func Block(lines []string, w, h int) []string {
	out := make([]string, max(h, 0))
	for i := range out {
		if i < len(lines) {
			out[i] = Fit(lines[i], w)
		} else {
			out[i] = Spaces(w)
		}
	}
	return out
}

// Beside joins blocks of one height from left to right.
func Beside(blocks ...[]string) []string {
	out := make([]string, len(blocks[0]))
	for _, block := range blocks {
		for i := range min(len(block), len(out)) {
			out[i] += block[i]
		}
	}
	return out
}

// Indent moves lines one cell in from the edge.
func Indent(lines []string) []string {
	for i := range lines {
		lines[i] = " " + lines[i]
	}
	return lines
}

// Over draws box in the upper middle of base, which is dimmed behind it and cleared beside it.
func Over(base, box []string, w int) []string {
	x, y := max((w-Width(box[0]))/2, 0), max((len(base)-len(box))/3, 0)
	out := make([]string, len(base))
	for i, line := range base {
		line = ansi.Strip(line)
		if i < y || i >= y+len(box) {
			out[i] = theme.Border.Render(line)
			continue
		}
		rest := w - x - Width(box[i-y])
		left, right := ansi.Truncate(line, max(x-1, 0), ""), tail(line, rest-1)
		if x < 4 { // A sliver of what lies behind would be only noise.
			left, right = "", ""
		}
		out[i] = theme.Border.Render(Fit(left, x)) + box[i-y] + theme.Border.Render(Right(right, rest))
	}
	return out
}

// Row draws one line of a list, w cells wide, with the cursor's sign in front.
func Row(line string, w int, cursor, focused bool) string {
	switch {
	case !cursor:
		return "  " + Fit(line, w-2)
	case !focused:
		return theme.Dim.Render("› ") + Fit(line, w-2)
	}
	line = theme.Title.Render("› ") + Fit(line, w-2)
	if banded := band(line); banded != line {
		return banded
	}
	return theme.Cell.Render(ansi.Strip(line)) // The terminal has no quiet background to give.
}

// band gives styled text the selected background, which each reset inside it would end.
func band(line string) string {
	on, off, _ := strings.Cut(theme.Selected.Render("x"), "x")
	if on == "" {
		return line
	}
	return on + strings.ReplaceAll(line, off, off+on) + off
}
