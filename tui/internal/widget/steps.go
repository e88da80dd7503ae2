package widget

import (
	"strings"
	"time"

	"github.com/stagelift/stagelift/loader"
	"github.com/stagelift/stagelift/tui/internal/theme"
)

// timelineFrom is the width from which each step's time is also drawn.
const timelineFrom = 110

// Steps draws each step with its state, counts and time in at most h lines.
// When they do not all fit, the latest one that has started stays in view.
func Steps(steps []loader.StepState, w, h int) []string {
	var cursor Cursor
	nameWidth, longest := 0, time.Millisecond
	for i, s := range steps {
		nameWidth, longest = min(max(nameWidth, Width(s.Name)), w/3), max(longest, shownTime(s.Elapsed))
		if s.State == loader.Running || s.State == loader.Failed || s.State == loader.Done {
			cursor.At = i + 1
		}
	}
	return cursor.Lines(len(steps), h, func(i int) string {
		if w < timelineFrom {
			return step(steps[i], nameWidth, w)
		}
		room := (w - 70) / 3
		share := ""
		if state := steps[i].State; state == loader.Running || state == loader.Failed || state == loader.Done {
			share = Bar(int64(shownTime(steps[i].Elapsed)), int64(longest), room)
		}
		return step(steps[i], nameWidth, w-room-2) + "  " + theme.Border.Render(share)
	})
}

func step(s loader.StepState, nameWidth, w int) string {
	sign, style, took := theme.Dim.Render("○"), theme.Dim, Duration(s.Elapsed)
	detail := theme.Dim.Render(Clean(s.Detail))
	switch s.State {
	case loader.Running:
		sign, style, detail = Spinner(), theme.Strong, Clean(s.Detail)
		if s.Left > 0 {
			detail = Dots(detail, "about "+Duration(s.Left)+" left")
		}
		if s.Total > 0 {
			detail = Meter(s.Done, s.Total, min(w/7, 24)) + "  " + detail
		}
	case loader.Done:
		sign, style = theme.Success.Render("✓"), theme.Plain
	case loader.Failed:
		sign, style = theme.Failure.Render("✗"), theme.Failure
	case loader.Skipped:
		sign, took = theme.Dim.Render("–"), "skipped"
	default:
		took = ""
	}
	return Spread(sign+" "+style.Render(Fit(Clean(s.Name), nameWidth))+"  "+detail, theme.Dim.Render(took), w)
}

// Meter shows how much of total is done, in w cells.
func Meter(done, total int64, w int) string {
	full := int(max(min(done, total), 0) * int64(w) / max(total, 1))
	return theme.Accent.Render(strings.Repeat("━", full)) + theme.Border.Render(strings.Repeat("─", w-full))
}

// Bar is n's length in a chart where most takes w cells. Only none gives none.
func Bar(n, most int64, w int) string {
	if n <= 0 || w <= 0 {
		return ""
	}
	return strings.Repeat("■", max(int(float64(n)/float64(max(most, n))*float64(w)), 1))
}
