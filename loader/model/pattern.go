package model

import (
	"path"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// RegexPrefix starts a Pattern that is no glob, but a regular expression as in Snowflake's PATTERN.
const RegexPrefix = "regex:"

// Matcher returns the test of Pattern, or false if it is not valid. A glob is matched against a file's name,
// or against its path below the source if it holds a slash; a regular expression against its whole key.
func (m Model) Matcher() (matches func(key, relative string) bool, valid bool) {
	if expression, ok := strings.CutPrefix(m.Pattern, RegexPrefix); ok {
		whole, err := regexp.Compile("^(?:" + expression + ")$")
		return func(key, _ string) bool { return err == nil && whole.MatchString(key) }, err == nil
	}
	return func(_, relative string) bool {
		if !strings.Contains(m.Pattern, "/") {
			relative = path.Base(relative)
		}
		return m.Pattern == "" || doublestar.MatchUnvalidated(m.Pattern, relative)
	}, doublestar.ValidatePattern(m.Pattern)
}
