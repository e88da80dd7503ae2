package job

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/model"
)

// mostNamed is how many files a pattern in a message may name one by one.
const mostNamed = 5

var globSign = regexp.MustCompile(`[\\*?\[\]{},]`)

// PatternOf returns the glob that is any one of these texts.
func PatternOf(texts []string) string {
	escaped := make([]string, len(texts))
	for i, text := range texts {
		escaped[i] = globSign.ReplaceAllString(text, `\$0`)
	}
	if len(escaped) == 1 {
		return escaped[0]
	}
	return "{" + strings.Join(escaped, ",") + "}"
}

// patternFlag spells a pattern to be pasted into a shell.
func patternFlag(pattern string) string {
	return "--pattern '" + strings.ReplaceAll(pattern, "'", `'\''`) + "'"
}

// Without returns the --pattern flag, with its value if a short one will do, that takes all data files but these.
func (f *Files) Without(items []*inspect.Item) string {
	out := map[string]bool{}
	for _, it := range items {
		out[it.Path] = true
	}
	var paths, endings, barred []string
	var start []rune
	files := f.View.Files
	if len(files) == 0 { // A preview knows only those that it looks at.
		files = f.Chosen
	}
	for _, file := range files {
		if out[file.Path] || file.Reason == source.Unmatched {
			barred = append(barred, file.Path)
		}
		if out[file.Path] || file.Status == source.Ignored {
			continue
		}
		name := path.Base(file.Path)
		if paths = append(paths, file.Path); len(paths) == 1 { // Digits are left out, since those of later files will differ.
			start = []rune(name[:strings.IndexAny(name+".", ".0123456789")])
		}
		for !strings.HasPrefix(name, string(start)) {
			start = start[:len(start)-1]
		}
		if ending := endingOf(name); !slices.Contains(endings, ending) {
			endings = append(endings, ending)
		}
	}
	var patterns []string
	if len(paths) > 0 && len(endings) <= mostNamed {
		patterns = []string{"*" + PatternOf(endings), PatternOf([]string{string(start)}) + "*" + PatternOf(endings)}
	}
	if len(paths) > 0 && len(paths) <= mostNamed {
		patterns = append(patterns, PatternOf(paths))
	}
	for _, pattern := range patterns {
		matches, _ := model.Model{Pattern: pattern}.Matcher()
		if !slices.ContainsFunc(barred, func(p string) bool { return matches(p, p) }) && !slices.ContainsFunc(paths, func(p string) bool { return !matches(p, p) }) {
			return patternFlag(pattern)
		}
	}
	return "--pattern"
}

var ending = regexp.MustCompile(`(?i)(\.[a-z][a-z0-9]*)?(\.(gz|gzip|zst|zstd|bz2))?$`)

// endingOf returns a name's extension, with that of its compression.
func endingOf(name string) string { return ending.FindString(name) }
