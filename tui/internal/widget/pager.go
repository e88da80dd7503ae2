package widget

import (
	"fmt"

	"github.com/charmbracelet/x/ansi"
)

// Pager scrolls styled lines both ways.
type Pager struct {
	// Render lays the text out. It is called again only when the width changes.
	Render func(w int) []string

	lines                    []string
	top, left, width, height int
}

// Scroll goes down by lines, or up.
func (p *Pager) Scroll(by int) { p.top = max(min(p.top+by, len(p.lines)-p.height), 0) }

// Shift goes right by cells, or left, as far as the visible lines reach.
func (p *Pager) Shift(by int) {
	widest := 0
	for _, line := range p.window() {
		widest = max(widest, Width(line))
	}
	p.left = max(min(p.left+by, widest-p.width), 0)
}

// Page is the number of lines that were last drawn.
func (p *Pager) Page() int { return max(p.height, 1) }

// Position says which lines are shown, if not all are.
func (p *Pager) Position() string {
	if len(p.lines) <= p.height {
		return ""
	}
	return fmt.Sprintf("lines %d–%d of %d", p.top+1, p.top+p.height, len(p.lines))
}

// Extent is the part of the text that was last drawn.
func (p *Pager) Extent() Extent { return Extent{p.top, p.height, len(p.lines)} }

func (p *Pager) window() []string { return p.lines[p.top:min(p.top+p.height, len(p.lines))] }

// Draw returns at most h lines.
func (p *Pager) Draw(w, h int) []string {
	if p.Render == nil {
		return nil
	}
	if w != p.width {
		p.lines = p.Render(w)
	}
	p.width, p.height = w, max(h, 0)
	p.Scroll(0)
	var out []string
	for _, line := range p.window() {
		out = append(out, Cut(ansi.TruncateLeft(line, p.left, ""), w))
	}
	return out
}
