package draft

import (
	"math"
	"regexp"
	"slices"

	"github.com/stagelift/stagelift/tui/internal/theme"
	"github.com/stagelift/stagelift/tui/internal/widget"
)

var (
	doubles = regexp.MustCompile(`same bytes|will have rows from|doubl|twice`)
	loses   = regexp.MustCompile(`left out,|leaves out|left alone|not loaded|only in part|not in the range|may be waiting|wrong number of fields|skipped`)
	gaps    = regexp.MustCompile(`^no data file for`)
)

// Ranked orders warnings by what they cost if unread: doubled rows, lost rows, the rest, and days with no file.
func Ranked(warnings []string) []string {
	rank := func(text string) int {
		switch {
		case gaps.MatchString(text):
			return 3
		case doubles.MatchString(text):
			return 0
		case loses.MatchString(text):
			return 1
		}
		return 2
	}
	return slices.SortedStableFunc(slices.Values(warnings), func(a, b string) int { return rank(a) - rank(b) })
}

// Warnings draws the gravest warnings that fit whole in h lines, and counts the others.
// Only the first is ever cut, if it does not fit by itself.
func Warnings(keys widget.Keys, warnings []string, w, h int) (lines []string) {
	for i, text := range Ranked(warnings) {
		next, after := keys.Warnings([]string{text}, w, math.MaxInt), len(warnings)-i-1
		if len(lines)+len(next)+min(after, 1) <= h {
			lines = append(lines, next...)
			continue
		}
		more := widget.Count(after+1, "more warning")
		if i == 0 {
			lines, more = next[:max(h-1, 0)], "The rest of this warning"
			if after > 0 {
				more += ", and " + widget.Count(after, "more warning")
			}
		}
		return append(lines, theme.Warning.Bold(true).Render("… "+more+": ")+theme.Title.Render("w")+" shows all")
	}
	return lines
}
