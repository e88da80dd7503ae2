package export

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/spelling"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

const (
	// anyFolders starts every pattern, since Snowflake matches paths whose start is not known.
	anyFolders = "(.*/)?"
	// visibleName passes over markers such as _SUCCESS, and hidden files.
	visibleName = "[^/._][^/]*"
)

// open looks for a PATTERN that takes in later files too. One is used only if
// LIST finds just today's files with it; otherwise the export names its files, and says why.
func (l *load) open(ctx context.Context, glob string) error {
	if l.asked.From+l.asked.To != "" {
		l.note("it names its files and takes no later ones, because the model has a date range")
		return nil
	}
	if len(l.readings) > 1 || l.readings[0].inPart {
		why := "some rows are left out by their numbers"
		if len(l.readings) > 1 {
			why = l.layouts()
		}
		l.note("it names its files and takes no later ones, because %s; for a pipeline, choose files of one kind with --pattern", why)
		return nil
	}
	r := &l.readings[0]
	first := r.Parts[0].Item
	folder := first.Key[:len(first.Key)-len(first.Path)]
	var differs []string
	for _, pattern := range l.patterns(*r, glob) {
		var err error
		if differs, err = l.mismatches(ctx, *r, folder, pattern); err != nil {
			return err
		}
		if len(differs) == 0 {
			r.prefix, r.pattern = folder, pattern
			return nil
		}
	}
	l.note("it names its files and takes no later ones, because no simple pattern tells them from the rest (%s); for a pipeline, narrow the source or give a --pattern", words.List(differs))
	return nil
}

// patterns returns those to try, the widest first.
func (l *load) patterns(r reading, glob string) []string {
	if own, ok := strings.CutPrefix(l.asked.Pattern, model.RegexPrefix); ok {
		return []string{own}
	}
	if given := slices.DeleteFunc([]string{l.asked.Pattern, glob}, func(g string) bool { return g == "" }); len(given) > 0 {
		// The source's glob may name folders, which stand for all that they hold.
		return []string{anyFolders + globPattern(given[0]), anyFolders + globPattern(strings.TrimSuffix(given[len(given)-1], "/")) + "/" + anyFolders + visibleName}
	}
	endings := map[string]bool{}
	for _, p := range r.Parts {
		ending := path.Ext(p.Key)
		if inner := path.Ext(strings.TrimSuffix(p.Key, ending)); format.KindOf(strings.TrimPrefix(inner, ".")) == r.Group.Shape.Kind {
			ending = inner + ending
		}
		endings[spelling.Exactly(ending)] = true
	}
	return []string{anyFolders + visibleName, anyFolders + visibleName + "(" + strings.Join(slices.Sorted(maps.Keys(endings)), "|") + ")"}
}

// mismatches returns the files that pattern takes in or misses against the load. Files with no record do not count.
func (l *load) mismatches(ctx context.Context, r reading, folder, pattern string) ([]string, error) {
	missing, harmless := map[string]bool{}, map[string]bool{}
	for _, p := range r.Parts {
		missing[p.Key] = true
	}
	for _, it := range inspect.Filter(l.Set.Items, (*inspect.Item).Empty) {
		harmless[it.Key] = it.Shape.Kind == format.Empty || it.Records == 0 && it.Shape.Key() == r.Group.Shape.Key()
	}
	var keys []string
	area := l.View.Area
	err := area.Each(ctx, l.Session, "LIST "+area.Location(folder)+" PATTERN = "+session.Literal(pattern), func(f source.File) {
		if !missing[f.Key] && (r.Group.Shape.Kind.Typed() || f.Size > 0 && !harmless[f.Key]) {
			keys = append(keys, f.Key)
		}
		delete(missing, f.Key)
	})
	keys = append(keys, slices.Sorted(maps.Keys(missing))...)
	for i, key := range keys {
		keys[i] = strings.TrimPrefix(key, folder)
	}
	return keys, err
}

// globPattern spells a valid glob as a regular expression.
func globPattern(glob string) string {
	var b strings.Builder
	braces := 0
	for rest := glob; rest != ""; {
		c := string([]rune(rest[:min(len(rest), 4)])[0])
		n, startsName := len(c), rest == glob || glob[len(glob)-len(rest)-1] == '/'
		switch {
		case strings.HasPrefix(rest, "**/"):
			c, n = anyFolders, 3
		case strings.HasPrefix(rest, "**"):
			c, n = ".*", 2
		case strings.HasPrefix(rest, "*.") && startsName:
			c = visibleName
		case c == "*":
			c = "[^/]*"
		case c == "?":
			c = "[^/]"
		case c == "[" && strings.Contains(rest, "]"):
			n = strings.IndexByte(rest, ']') + 1
			c = strings.Replace(rest[:n], "[!", "[^", 1)
		case c == "{":
			c, braces = "(", braces+1
		case c == "," && braces > 0:
			c = "|"
		case c == "}" && braces > 0:
			c, braces = ")", braces-1
		case c == `\` && len(rest) > 1 && rest[1] < 0x80:
			c, n = spelling.Exactly(rest[1:2]), 2
		default:
			c = spelling.Exactly(c)
		}
		b.WriteString(c)
		rest = rest[min(n, len(rest)):]
	}
	return b.String()
}
