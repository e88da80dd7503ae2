package widget

import (
	"regexp"
	"strings"

	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/tui/internal/theme"
)

// Keys are the keys for settings that a screen has. The loader's messages name
// flags; Keys spells each as the key that does the same, and where that key is.
type Keys string

// The sets of keys that screens have.
const (
	NoKeys    Keys = ""
	FormatKey Keys = "f"
	// LoadKeys are those of Map and Review.
	LoadKeys Keys = "fomRTE"
)

// control is the key that does what a flag does, and what to choose after it.
type control struct{ key, choice string }

var controls = map[string]control{
	"format": {"f", "type"}, "delimiter": {"f", "delimiter"}, "header": {"f", "header › yes"}, "no-header": {"f", "header › no"},
	"skip-lines": {"f", "skip lines"}, "quote": {"f", "quote"}, "escape": {"f", "escape"}, "trim": {"f", "trim"},
	"line-ending": {"f", "line ending"}, "encoding": {"f", "encoding"}, "decimal": {"f", "decimal mark"}, "sheet": {"f", "sheet"},

	"new-columns": {"o", "new-columns"}, "widen": {"o", "widen"}, "on-error": {"o", "on-error"}, "unknown": {"o", "unknown"},
	"skip-repeats": {"o", "skip-repeats"}, "break-lock": {"o", "break-lock"}, "no-staging-table": {"o", "no-staging-table"},
	"date-order": {"o", "date-order"}, "timezone": {"o", "timezone"}, "pattern": {"o", "pattern"},

	"mode": {"m", ""}, "full-refresh": {"m", "overwrite"}, "reload": {"R", ""}, "table": {"T", ""},
	"null": {"E", "nulls:"}, "no-lineage": {"E", "no_lineage"}, "purge": {"E", "purge"}, "transfer-url": {"E", "transfer_url"},
	"role": {"C", "role"}, "warehouse": {"C", "warehouse"}, "database": {"C", "database"}, "schema": {"C", "schema"},
}

// flagged matches a command or a value in quotes, which stays as it is, or a flag with its verb and its value.
var flagged = regexp.MustCompile("`[^`]*`" + `|"[^"]*"|(^|[ (])((?:pass|use) )?--([a-z][a-z-]*[a-z])` +
	`(?: (add|ignore|stop|abort|skip-file|skip-row|skip|load|append|overwrite|incremental|dmy|mdy|none|csv|json)\b)?`)

// Say respells the flags in a message. One that no key sets stays a flag.
func (k Keys) Say(text string) string {
	if !strings.Contains(text, "--") {
		return text
	}
	return flagged.ReplaceAllStringFunc(text, func(match string) string {
		m := flagged.FindStringSubmatch(match)
		c, ok := controls[m[3]]
		if !ok {
			return match
		}
		way := c.key
		if c.key != "C" && !strings.Contains(string(k), c.key) { // C works everywhere.
			way = "Review's " + way
		}
		for _, step := range []string{c.choice, m[4]} {
			if step != "" {
				way += " › " + step
			}
		}
		if m[2] != "" {
			way = "press " + way
		}
		return m[1] + way
	})
}

// FormatSetting names the first format setting whose flag is in a message, if there is one.
func FormatSetting(text string) string {
	for _, m := range flagged.FindAllStringSubmatch(text, -1) {
		if c := controls[m[3]]; c.key == "f" {
			name, _, _ := strings.Cut(c.choice, " › ")
			return name
		}
	}
	return ""
}

// Problem says what failed and what to do next.
func (k Keys) Problem(err error, w int) []string {
	e := session.Explain(err)
	return Verbatim(&session.Error{What: k.Say(e.What), Next: k.Say(e.Next)}, w)
}

// Warnings shows plain texts in at most h lines, and says how to see the rest.
func (k Keys) Warnings(texts []string, w, h int) []string {
	var lines []string
	for _, text := range texts {
		lines = append(lines, Bullet(theme.Warning, "!", k.Say(text), w)...)
		if len(lines) > h {
			return append(lines[:max(h-1, 0)], theme.Dim.Render("  … w shows every warning in full"))
		}
	}
	return lines
}

// Brief shows the first of some warnings in at most h lines. If that is not all, it ends by naming the way to the rest.
func (k Keys) Brief(texts []string, way string, w, h int) []string {
	if len(texts) == 0 {
		return nil
	}
	lines := Bullet(theme.Warning, "!", k.Say(texts[0]), w)
	if len(lines) > h || len(texts) > 1 {
		lines = lines[:min(len(lines), h)]
		lines[len(lines)-1] = Spread(lines[len(lines)-1], theme.Dim.Render("more: "+way), w)
	}
	return lines
}
