package inspect

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/names"
	"github.com/stagelift/stagelift/loader/internal/words"
)

// Expect is what a load knows of its files before it looks at them.
type Expect struct {
	// Kind is their format, if that is settled.
	Kind format.Kind
	// Headers holds the keys of the columns that the model or the table has.
	Headers map[string]bool
	// Settled is set if other files of the source are in the table already, so that even a lone file can be a stray.
	Settled bool
}

// MarkStrays sets aside the files of another format, and those whose columns have little to do with the rest.
func (s *Set) MarkStrays(want Expect) {
	items := Filter(s.Items, (*Item).Readable)
	kind := want.Kind
	if kind == "" && len(items) > 0 {
		kind = commonest(items, want, func(it *Item) string { return string(it.Shape.Kind) }).Shape.Kind
	}
	for _, it := range s.Items {
		switch ext := format.Extension(it.Path); {
		case it.Readable() && it.Shape.Kind != kind:
			it.Stray = fmt.Sprintf("it is %s, and the load is of %s files", it.Shape.Kind.Name(), kind.Name())
		case it.Fault != nil && (len(items) > 0 || want.Settled) && ext != "" && (it.Fault.Foreign || ext != "txt" && ext != "dat") && format.KindOf(ext) != kind &&
			!slices.ContainsFunc(items, func(other *Item) bool { return format.Extension(other.Path) == ext }):
			// Named as something else, and unreadable as data: a picture or a document, not a broken data file.
			it.Stray, it.Fault = it.Fault.What, nil
		}
	}
	items = Filter(s.Items, func(it *Item) bool { return it.Readable() && len(it.Shape.Names) > 0 })
	if len(items) == 0 {
		return
	}
	known := want.Headers
	sets := headerSets(items)
	if len(known) == 0 || !want.Settled && !slices.ContainsFunc(items, func(it *Item) bool { return related(it, sets[it], known) }) {
		known = sets[commonest(items, Expect{}, func(it *Item) string { return strings.Join(it.Shape.Names, "\x00") })]
	}
	// Columns drift a little at a time, so a file may be related through another.
	family := []map[string]bool{known}
	for i := 0; i < len(family) && len(items) > 0; i++ {
		seen := map[string]bool{}
		items = Filter(items, func(it *Item) bool {
			if !related(it, sets[it], family[i]) {
				return true
			}
			if id := strings.Join(it.Shape.Names, "\x00"); !seen[id] && len(sets[it]) > 1 {
				seen[id], family = true, append(family, sets[it])
			}
			return false
		})
	}
	for _, it := range items {
		it.Stray = "its columns (" + words.List(it.Shape.Names) + ") are unrelated to those of the load"
		if it.Shape.Kind == format.CSV && !it.Shape.Header {
			it.Stray = fmt.Sprintf("it has no header and %s, unlike the other files", words.Count(it.Shape.Width, "field"))
		}
	}
}

// headerSets returns the keys of each item's names; items with the same names share one set.
func headerSets(items []*Item) map[*Item]map[string]bool {
	sets, shared := map[*Item]map[string]bool{}, map[string]map[string]bool{}
	for _, it := range items {
		id := strings.Join(it.Shape.Names, "\x00")
		if shared[id] == nil {
			shared[id] = map[string]bool{}
			for _, name := range it.Shape.Names {
				shared[id][names.Key(name)] = true
			}
		}
		sets[it] = shared[id]
	}
	return sets
}

func related(it *Item, own, known map[string]bool) bool {
	shared := 0
	for key := range own {
		if known[key] {
			shared++
		}
	}
	switch {
	case it.Shape.Kind == format.CSV && !it.Shape.Header:
		// Without names, a field more or less would shift columns unseen.
		return shared == len(own) && !known[names.Key(fmt.Sprintf("$%d", len(own)+1))]
	case it.Shape.Kind == format.JSON:
		return shared > 0 // Records of one feed often share no more than an id and a time.
	}
	return shared*2 >= max(len(own), len(known)) || shared*2 > min(len(own), len(known))
}

// commonest returns an item of the class that has the most files with an
// expected header, then with a data file's extension, then the most files, then bytes.
func commonest(items []*Item, want Expect, class func(*Item) string) *Item {
	type tally struct {
		first                         *Item
		expected, named, files, bytes int64
	}
	var order []*tally
	tallies := map[string]*tally{}
	for _, it := range items {
		t := tallies[class(it)]
		if t == nil {
			t = &tally{first: it}
			tallies[class(it)], order = t, append(order, t)
		}
		if len(want.Headers) > 0 && (it.Shape.Kind.Typed() || slices.ContainsFunc(it.Shape.Names, func(n string) bool { return want.Headers[names.Key(n)] })) {
			t.expected++
		}
		if format.KindOf(format.Extension(it.Path)) != "" || it.Shape.Kind != format.CSV || it.Shape.Width > 1 {
			t.named++
		}
		t.files, t.bytes = t.files+1, t.bytes+it.Size
	}
	manifest := func(t *tally) int { // A manifest is often larger than the one small file that it lists.
		if t.files == 1 && aboutData.MatchString(t.first.Path) {
			return 0
		}
		return 1
	}
	tabular := func(t *tally) int { // Beside as many other files, XML is more often settings than data.
		if t.first.Shape.Kind == format.XML {
			return 0
		}
		return 1
	}
	return slices.MaxFunc(order, func(a, b *tally) int {
		return cmp.Or(cmp.Compare(a.expected, b.expected), cmp.Compare(manifest(a), manifest(b)), cmp.Compare(a.named, b.named),
			cmp.Compare(a.files, b.files), cmp.Compare(tabular(a), tabular(b)), cmp.Compare(a.bytes, b.bytes))
	}).first
}

var aboutData = regexp.MustCompile(`(?i)(^|/)(readme|manifest|license|licence|notes?|schema|metadata|changelog)\b[^/]*$|[.]md$`)
