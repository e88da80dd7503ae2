package history

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"
	"github.com/dustin/go-humanize"

	"github.com/stagelift/stagelift/loader"
	"github.com/stagelift/stagelift/tui/internal/app"
	"github.com/stagelift/stagelift/tui/internal/theme"
	"github.com/stagelift/stagelift/tui/internal/widget"
)

const timeLayout = "2006-01-02 15:04"

// View implements app.Screen.
func (s *Screen) View(w, h int) []string {
	iw, ih := widget.Inner(w, h)
	pane := widget.Pane{Title: "History of " + s.table, Focused: true}
	switch {
	case s.task.Busy():
		return pane.Draw(widget.Waiting("Reading the history", iw, ih), w, h)
	case s.err != nil:
		return pane.Draw(widget.Failed(s.err, iw, ih), w, h)
	case len(s.events) == 0:
		return pane.Draw(widget.Empty("No load of "+s.table+" is on record.", "Press esc to choose files for it.", iw, ih), w, h)
	}
	e := s.events[s.cursor.At]
	side := 0
	if w >= 110 {
		side = w * 3 / 5
	}
	detail := details(e, iw-side)
	top := h - min(max(len(detail), 5)+2, h/2)
	if side > 0 {
		top = min(max(len(s.events)+3, h/3), h*3/5)
	}
	lines := []string{"  " + theme.Dim.Render(columns("When", "  Status", "Kind", "Files", "Rows", "Rejected", "By"))}
	lines = append(lines, s.cursor.Lines(len(s.events), top-3, func(i int) string {
		return widget.Row(row(s.events[i], iw), iw, i == s.cursor.At, true)
	})...)
	pane.Foot, pane.Scroll = widget.Count(len(s.events), "load"), s.cursor.Extent()
	selected := widget.Pane{Title: cmp.Or(app.When(e.Run != "", "run "+e.Run), e.Kind)}
	below := selected.Draw(detail, w-side, h-top)
	if totals, used := s.totals(), max(len(detail), 6)+2; h-top-used >= len(totals)+2 {
		below = append(selected.Draw(detail, w-side, used), widget.Pane{Title: "On record"}.Draw(totals, w-side, h-top-used)...)
	}
	if side > 0 {
		below = widget.Beside(below, s.chartPane(side, h-top))
	}
	return append(pane.Draw(lines, w, top), below...)
}

// totals sums up the loads that are listed. The rows of an undone one do not count.
func (s *Screen) totals() []string {
	var rows, rejected, failed int64
	for _, e := range s.events {
		if e.Status != "undone" {
			rows, rejected = rows+e.Rows, rejected+e.Rejected
		}
		if e.Status == "failed" {
			failed++
		}
	}
	return slices.Concat(
		widget.Field("Loads", widget.Dots(humanize.Comma(int64(len(s.events))), app.When(failed > 0, theme.Failure.Render(humanize.Comma(failed)+" failed")))),
		widget.Field("Loaded", widget.Count(rows, "row")),
		widget.Field("Rejected", widget.Count(rejected, "row")),
		widget.Field("Since", s.events[len(s.events)-1].At.Local().Format(timeLayout)))
}

// chartPane draws the rows of the loads around the cursor, oldest first, so that an odd one stands out.
func (s *Screen) chartPane(w, h int) []string {
	iw, ih := widget.Inner(w, h)
	each := min(max(iw/len(s.events), 2), 15)
	first := max(min(s.cursor.At-iw/each/2, len(s.events)-iw/each), 0)
	shown := s.events[first:min(first+iw/each, len(s.events))]
	most := slices.MaxFunc(shown, func(a, b loader.Event) int { return cmp.Compare(a.Rows, b.Rows) }).Rows
	lines, eighths := make([]string, ih), []rune(" ▁▂▃▄▅▆▇█")
	for i, e := range slices.Backward(shown) {
		sign, signStyle := look(e)
		style := theme.Border
		if first+i == s.cursor.At {
			style, signStyle = theme.Accent, signStyle.Bold(true).Underline(true)
		}
		height := int(math.Ceil(float64(e.Rows) / float64(max(most, 1)) * float64(8*(ih-1))))
		for level := range ih - 1 {
			lines[ih-2-level] += style.Render(strings.Repeat(string(eighths[min(max(height-8*level, 0), 8)]), each-1)) + " "
		}
		if label := sign + " " + humanize.Comma(e.Rows); widget.Width(label) < each {
			sign = label
		}
		lines[ih-1] += widget.Fit(widget.Spaces((each-1-widget.Width(sign))/2)+signStyle.Render(sign), each)
	}
	return widget.Pane{Title: "Rows by load", Foot: "oldest first · tallest: " + widget.Count(most, "row")}.Draw(lines, w, h)
}

func details(e loader.Event, w int) []string {
	lines := slices.Concat(
		widget.Field("Status", status(e)),
		widget.Field("When", e.At.Local().Format(time.DateTime)),
		widget.Field("Loaded", widget.Dots(widget.Count(e.Rows, "row")+" from "+widget.Count(e.Files, "file"),
			app.When(e.Rejected > 0, widget.Count(e.Rejected, "row")+" rejected"))),
		widget.Field("By", widget.Clean(e.By)),
		widget.Field("Query id", widget.Clean(e.QueryID)))
	name := "Detail"
	for _, line := range widget.Wrap(theme.Plain, e.Detail, w-10) {
		lines, name = append(lines, widget.Field(name, line)...), ""
	}
	return lines
}

func columns(when, status, kind, files, rows, rejected, by string) string {
	return widget.Fit(when, 18) + widget.Fit(status, 14) + widget.Fit(kind, 4) +
		widget.Right(files, 7) + widget.Right(rows, 12) + widget.Right(rejected, 10) + "  " + by
}

func look(e loader.Event) (sign string, style lipgloss.Style) {
	sign, style = "–", theme.Warning
	switch e.Status {
	case "ok", "nothing_new":
		sign, style = "✓", theme.Success
	case "failed":
		sign, style = "✗", theme.Failure
	case "partial":
		sign = "!"
	case "undone":
		style = theme.Dim
	}
	return sign, style
}

func status(e loader.Event) string {
	sign, style := look(e)
	return style.Render(sign + " " + widget.Clean(e.Status))
}

func row(e loader.Event, w int) string {
	line := columns(theme.Time.Render(e.At.Local().Format(timeLayout)), status(e), widget.Clean(e.Kind),
		humanize.Comma(int64(e.Files)), humanize.Comma(e.Rows), app.When(e.Rejected > 0, humanize.Comma(e.Rejected)), widget.Clean(e.By))
	if w < 110 {
		return line
	}
	return widget.Fit(line, 86) + " " + theme.Dim.Render(widget.Clean(e.Detail))
}
