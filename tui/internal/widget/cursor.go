package widget

// Cursor is a position in a list of any length, and the window around it.
type Cursor struct {
	At                  int
	top, height, length int
}

// Move goes by rows in a list of n, and stops at its ends.
func (c *Cursor) Move(by, n int) { c.At = max(min(c.At+by, n-1), 0) }

// Page is the number of rows that were last drawn.
func (c *Cursor) Page() int { return max(c.height, 1) }

// Lines draws the visible rows of a list of n in h lines.
func (c *Cursor) Lines(n, h int, draw func(i int) string) []string {
	c.Move(0, n)
	c.height, c.length = h, n
	c.top = max(min(c.top, c.At, n-h), c.At-h+1, 0)
	var lines []string
	for i := c.top; i < min(c.top+h, n); i++ {
		lines = append(lines, draw(i))
	}
	return lines
}

// Extent is the part of the list that was last drawn.
func (c *Cursor) Extent() Extent { return Extent{c.top, c.height, c.length} }

// Extent is the visible part of something that scrolls. The zero value does not scroll.
type Extent struct{ top, shown, length int }

// thumb returns the lines that a scrollbar of h lines fills. It touches an end only at that end.
func (e Extent) thumb(h int) (from, to int) {
	hidden := e.length - e.shown
	if hidden <= 0 || h < 2 {
		return 0, 0
	}
	size := max(h*e.shown/e.length, 1)
	from = e.top * (h - size) / hidden
	if e.top > 0 {
		from = max(from, 1)
	}
	return from, from + size
}
