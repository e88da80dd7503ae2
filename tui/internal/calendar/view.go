package calendar

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"

	"github.com/stagelift/stagelift/loader"
	"github.com/stagelift/stagelift/tui/internal/app"
	"github.com/stagelift/stagelift/tui/internal/theme"
	"github.com/stagelift/stagelift/tui/internal/widget"
)

// scale is the room that one day takes. A month takes its name, the weekdays and six weeks.
type scale struct{ w, h int }

var scales = []scale{{5, 1}, {10, 2}, {9, 3}, {10, 4}, {12, 5}, {16, 7}}

func (s scale) monthWidth() int  { return 7*s.w + 2 }
func (s scale) monthHeight() int { return 6*s.h + 2 }

// tile gives a day its room, under a rule if it can spare a line.
func (s scale) tile(lines []string) []string {
	if s.h > 2 {
		lines = slices.Insert(lines, 0, theme.Border.Render(strings.Repeat("─", s.w-1)))
	}
	return widget.Block(lines, s.w, s.h)
}

// look is how a status is drawn.
type look struct {
	status loader.Status
	sign   string
	style  lipgloss.Style
	// rare keeps a status out of the legend until a day has it.
	rare bool
}

func looks() []look {
	return []look{
		{loader.StatusLoaded, "✓", theme.Success, false},
		{loader.StatusNew, "●", theme.Accent, false},
		{loader.StatusChanged, "~", theme.Warning, false},
		{loader.StatusFailed, "✗", theme.Failure, false},
		{loader.StatusMissing, "○", theme.Dim, false},
		{loader.StatusRemoved, "-", theme.Warning, true},
		{loader.StatusUnknown, "?", theme.Warning, true},
	}
}

func lookOf(status loader.Status) look {
	all := looks()
	return all[slices.IndexFunc(all, func(l look) bool { return l.status == status })]
}

// View implements app.Screen.
func (s *Screen) View(w, h int) []string {
	m := s.request.Model
	pane := widget.Pane{Title: m.Source + " → " + m.Table, Focused: true}
	iw, ih := widget.Inner(w, h)
	switch {
	case s.err != nil:
		return pane.Draw(widget.Failed(s.err, iw, ih), w, h)
	case len(s.days) == 0 && s.task.Busy():
		return pane.Draw(widget.Waiting("Comparing the files with the table", iw, ih), w, h)
	case len(s.days) == 0:
		return pane.Draw(widget.Empty("No file here has a date in its path, such as 2024/03/02, dt=2024-03-02 or _20240302.", "Press esc to go back.", iw, ih), w, h)
	}
	pane.Foot = widget.Dots(dates(s.days[0].Date, s.days[len(s.days)-1].Date), app.When(s.task.Busy(), "comparing…"))
	side := 0
	if w >= 110 {
		side = min(w/3+4, 64)
	}
	summary := s.summary()
	room := ih - len(summary)
	lines := pane.Draw(append(widget.Block(s.months(iw-side, room), iw-side, room), summary...), w-side, h)
	if side == 0 {
		return lines
	}
	return widget.Beside(lines, s.daysPane(side, h))
}

// daysPane charts the size of each day around the cursor, in which a thin day stands out.
func (s *Screen) daysPane(w, h int) []string {
	iw, ih := widget.Inner(w, h)
	most := slices.MaxFunc(s.days, func(a, b loader.Day) int { return cmp.Compare(a.Bytes, b.Bytes) }).Bytes
	cursor := widget.Cursor{At: min(s.at+ih/2, len(s.days)-1)} // Keeps the selected day in the middle.
	lines := cursor.Lines(len(s.days), ih, func(i int) string {
		d := s.days[i]
		l := lookOf(d.Status)
		line := d.Date.Format("Mon 01-02 ") + l.style.Render(l.sign) + " "
		if d.Files == 0 {
			line += theme.Dim.Render(string(d.Status))
		} else {
			line += theme.Dim.Render(widget.Right(widget.Size(d.Bytes), 7)) + " " + l.style.Render(widget.Bar(d.Bytes, most, iw-widget.Width(line)-10))
		}
		return widget.Row(line, iw, i == s.at, false)
	})
	return widget.Pane{Title: "Days", Foot: widget.Count(len(s.days), "day"), Scroll: cursor.Extent()}.Draw(lines, w, h)
}

func dates(from, to time.Time) string {
	return from.Format(time.DateOnly) + " to " + to.Format(time.DateOnly)
}

// months draws the rows of months around the cursor that fit in h lines, as large as lets them all fit.
func (s *Screen) months(w, h int) []string {
	first := s.days[0].Date.AddDate(0, 0, 1-s.days[0].Date.Day())
	index := func(date time.Time) int { return (date.Year()-first.Year())*12 + int(date.Month()-first.Month()) }
	last, size := index(s.days[len(s.days)-1].Date), scales[0]
	for _, larger := range scales {
		if (w/larger.monthWidth())*(h/larger.monthHeight()) > last {
			size = larger
		}
	}
	across, down := max(w/size.monthWidth(), 1), max(h/size.monthHeight(), 1)
	row := index(s.days[s.at].Date) / across
	s.top = max(min(s.top, row, last/across-down+1), row-down+1, 0)
	var lines []string
	for r := s.top; r < s.top+down && r*across <= last; r++ {
		var blocks [][]string
		for i := r * across; i < (r+1)*across && i <= last; i++ {
			blocks = append(blocks, widget.Block(s.month(first.AddDate(0, i, 0), size), size.monthWidth(), size.monthHeight()))
		}
		lines = append(lines, widget.Beside(blocks...)...)
	}
	return lines
}

func (s *Screen) month(first time.Time, size scale) []string {
	var names string
	for name := range strings.FieldsSeq("Mo Tu We Th Fr Sa Su") {
		names += widget.Fit(" "+name, size.w)
	}
	lines := []string{" " + theme.Strong.Render(first.Format("January 2006")), theme.Dim.Render(names)}
	week := widget.Block(nil, (int(first.Weekday())+6)%7*size.w, size.h)
	for date := first; date.Month() == first.Month(); date = date.AddDate(0, 0, 1) {
		if week = widget.Beside(week, size.tile(s.cell(date, size))); date.Weekday() == time.Sunday {
			lines, week = append(lines, week...), make([]string, size.h)
		}
	}
	return append(lines, week...)
}

// cell draws a day. Brackets show the range and an arrow the cursor, so neither needs colour.
func (s *Screen) cell(date time.Time, size scale) []string {
	i := between(s.days[0].Date, date)
	if i < 0 || i >= len(s.days) {
		return []string{theme.Border.Render(fmt.Sprintf(" %2d", date.Day()))}
	}
	d := s.days[i]
	l, left, right := lookOf(d.Status), " ", " "
	from, to := s.span()
	inRange := len(s.ends) > 0 && !date.Before(from) && !date.After(to)
	if inRange {
		l.style = l.style.Inherit(theme.Selected)
		if date.Equal(from) {
			left = "["
		}
		if date.Equal(to) {
			right = "]"
		}
	}
	if i == s.at {
		l.style, left = l.style.Reverse(true), "›"
	}
	if size.h == 1 {
		return []string{l.style.Render(fmt.Sprintf("%s%2d%s%s", left, date.Day(), l.sign, right))}
	}
	lines := []string{fmt.Sprintf("%s%2d %s%s", left, date.Day(), l.sign, right), " " + app.When(d.Files > 0, widget.Size(d.Bytes)), " " + string(d.Status)}
	if d.Files == 0 {
		lines = slices.Delete(lines, 1, 2)
	}
	for j := range lines {
		lines[j] = l.style.Bold(j == 0).Render(widget.Fit(lines[j], size.w-1))
	}
	return lines
}

// summary gives the selected day, the range with its days by status, and the legend.
func (s *Screen) summary() []string {
	d, t := s.days[s.at], s.total()
	l := lookOf(d.Status)
	day := widget.Dots(d.Date.Format("Mon 2006-01-02"), l.style.Render(l.sign+" "+string(d.Status)), app.When(d.Files > 0, volume(d.Files, d.Bytes)))
	var counts, legend []string
	for _, l := range looks() {
		if n := t.byStatus[l.status]; n > 0 {
			counts = append(counts, l.style.Render(fmt.Sprintf("%d %s", n, l.status)))
		}
		if !l.rare || slices.ContainsFunc(s.days, func(d loader.Day) bool { return d.Status == l.status }) {
			legend = append(legend, l.style.Render(l.sign)+" "+theme.Dim.Render(string(l.status)))
		}
	}
	span, byStatus := theme.Dim.Render("space marks its first day, then its last"), ""
	if len(s.ends) > 0 {
		span, byStatus = widget.Dots(dates(s.span()), widget.Count(t.days, "day"), volume(t.files, t.bytes)), widget.Dots(counts...)
	}
	return []string{theme.Strong.Render("Day    ") + day, theme.Strong.Render("Range  ") + span, "       " + byStatus, strings.Join(legend, "  ")}
}

func volume(files int, bytes int64) string {
	return widget.Count(files, "file") + ", " + widget.Size(bytes)
}
