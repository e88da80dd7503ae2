package widget

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/tui/internal/theme"
)

const (
	widestCell    = 32
	narrowestCell = 5
	cellGap       = 2
	// ruledHeight is the height from which a line can be spared for a rule under the names.
	ruledHeight = 10
)

// Grid shows rows under their names and types, and scrolls both ways.
type Grid struct {
	Columns []session.Column
	Rows    []session.Row
	Cursor  Cursor
	// Column is the selected column.
	Column int
	// left is the first column in view, in a grid of room cells.
	left, room int
	widths     []int // Measured when a column is first drawn.
}

// Set replaces the content and keeps the position as far as it can.
func (g *Grid) Set(columns []session.Column, rows []session.Row) {
	g.Columns, g.Rows, g.widths = columns, rows, make([]int, len(columns))
	g.Shift(0)
	g.Cursor.Move(0, len(rows))
}

// Shift selects another column.
func (g *Grid) Shift(by int) { g.Column = max(min(g.Column+by, len(g.Columns)-1), 0) }

// Cell returns the selected value, which is nil for NULL, and its column's name.
func (g *Grid) Cell() (name string, value *string) {
	if len(g.Rows) == 0 || len(g.Columns) == 0 {
		return "", nil
	}
	return g.Columns[g.Column].Name, g.Rows[g.Cursor.At].Cells[g.Column]
}

// Position says which row and column are selected.
func (g *Grid) Position() string {
	return fmt.Sprintf("row %d, column %d of %d", min(g.Cursor.At+1, len(g.Rows)), g.Column+1, len(g.Columns))
}

func (g *Grid) width(c int) int {
	if g.widths[c] == 0 {
		w := max(Width(Clean(g.Columns[c].Name)), Width(g.kind(c)), len("NULL"))
		for _, row := range g.Rows {
			w = max(w, Width(Clean(row.Text(c))))
		}
		g.widths[c] = min(w, widestCell)
	}
	return g.widths[c]
}

func (g *Grid) kind(c int) string {
	kind, _, _ := strings.Cut(g.Columns[c].Type, "(")
	return Clean(kind)
}

func (g *Grid) numeric(c int) bool { return g.kind(c) == "NUMBER" || g.kind(c) == "FLOAT" }

// TypeStyle is the colour of the values of a Snowflake type.
func TypeStyle(name string) lipgloss.Style {
	switch kind, _, _ := strings.Cut(name, "("); {
	case kind == "NUMBER" || kind == "FLOAT":
		return theme.Number
	case kind == "DATE" || strings.HasPrefix(kind, "TIME"):
		return theme.Time
	case kind == "BOOLEAN":
		return theme.Flag
	}
	return theme.Plain
}

// visible scrolls the selected column into w cells, and returns the widths of those shown. The last may be narrowed.
func (g *Grid) visible(w int) (widths []int) {
	first, used := g.Column, g.width(g.Column)
	for first > g.left && used+cellGap+g.width(first-1) <= w {
		first--
		used += cellGap + g.width(first)
	}
	g.left = first
	for c := first; c < len(g.Columns) && (c == first || w >= min(g.width(c), narrowestCell)); c++ {
		widths = append(widths, min(g.width(c), w))
		w -= g.width(c) + cellGap
	}
	return widths
}

// Draw returns at most h lines of w cells. A focused grid shows its selected cell.
func (g *Grid) Draw(w, h int, focused bool) []string {
	if len(g.Columns) == 0 {
		return nil
	}
	if w != g.room { // A new width may have room for the columns that were scrolled away.
		g.left, g.room = 0, w
	}
	widths, more := g.visible(w), ""
	if g.left+len(widths) < len(g.Columns) { // The names end in a sign that there are more.
		widths, more = g.visible(w-2), theme.Accent.Render("›")
	}
	line := func(cell func(c int, fit func(string) string) string) string {
		var cells []string
		for i, width := range widths {
			c, align := g.left+i, Fit
			if g.numeric(c) {
				align = Right
			}
			cells = append(cells, cell(c, func(s string) string { return align(Clean(s), width) }))
		}
		return Fit(strings.Join(cells, Spaces(cellGap)), w)
	}
	lines := []string{
		line(func(c int, fit func(string) string) string {
			if c == g.Column && (focused || c > 0) {
				return theme.Title.Render(fit(g.Columns[c].Name))
			}
			return theme.Strong.Render(fit(g.Columns[c].Name))
		}),
		line(func(c int, fit func(string) string) string { return theme.Dim.Render(fit(g.kind(c))) }),
	}
	lines[0] = ansi.Truncate(lines[0], w-Width(more), "") + more
	if h >= ruledHeight {
		lines = append(lines, line(func(c int, _ func(string) string) string {
			return theme.Border.Render(strings.Repeat("─", widths[c-g.left]))
		}))
	}
	if len(g.Rows) == 0 {
		return append(lines, theme.Dim.Render("No rows."))
	}
	return append(lines, g.Cursor.Lines(len(g.Rows), h-len(lines), func(r int) string {
		here := focused && r == g.Cursor.At
		text := line(func(c int, fit func(string) string) string {
			value, style := "NULL", theme.Dim
			if cell := g.Rows[r].Cells[c]; cell != nil {
				value, style = *cell, TypeStyle(g.Columns[c].Type)
			}
			if here && c == g.Column {
				style = theme.Cell
			}
			return style.Render(fit(value))
		})
		if here {
			return band(text)
		}
		return text
	})...)
}
