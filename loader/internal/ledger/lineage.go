package ledger

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/session"
)

// held is one version of one file in a table.
type held struct {
	location string
	// tag is the content key; modified is empty for an uploaded file.
	tag, modified string
	inPart        bool
	rows          int64
	at            time.Time
}

// lineage is what a table's lineage columns say of a listing.
type lineage struct {
	byLocation map[string][]held
	// bare counts the rows that have no lineage.
	bare int64
	// keysMatch is set if content keys are seen to equal LIST's tags.
	keysMatch bool
	// prefix is what the locations that were asked for start with.
	prefix string
}

// readLineage is one GROUP BY over the listed range. For local files the range is all of them, to notice moves.
func readLineage(ctx context.Context, s *session.Session, table *Table, li *source.Listing) (*lineage, error) {
	l := &lineage{byLocation: map[string][]held{}, bare: table.Rows}
	if !table.HasLineage() || len(li.Files) == 0 {
		return l, nil
	}
	prefix := li.Root
	if li.Area != nil && li.Whole {
		prefix = li.Folder() // Files that are gone count too.
	} else if li.Area != nil {
		keys := make([]string, len(li.Files))
		for i, f := range li.Files {
			keys[i] = f.Key
		}
		prefix += source.CommonPrefix(keys) // A prefix and not BETWEEN, which would follow the column's collation.
	}
	within := "STARTSWITH(_SOURCE_FILE, " + session.Literal(prefix) + ")"
	l.bare, l.prefix = 0, prefix
	query := fmt.Sprintf("SELECT _SOURCE_FILE, _SOURCE_VERSION, COUNT(*), MAX(_LOADED_AT) FROM %s WHERE %s OR _SOURCE_FILE IS NULL GROUP BY 1, 2", table.Name, within)
	_, err := s.Each(ctx, query, func(r session.Row) error {
		if r.Cells[0] == nil {
			l.bare += r.Int(2)
			return nil
		}
		h := held{location: r.Text(0), rows: r.Int(2), at: r.Time(3)}
		var version string
		version, h.inPart = strings.CutSuffix(r.Text(1), sqlgen.InPart)
		h.tag, h.modified, _ = strings.Cut(version, sqlgen.VersionMark)
		l.byLocation[h.location] = append(l.byLocation[h.location], h)
		return nil
	})
	return l, err
}

// compareKeys finds out whether content keys are LIST's tags, which no
// document promises: from any file on which they agree, or else by reading one key afresh.
func (l *lineage) compareKeys(ctx context.Context, set *inspect.Set, li *source.Listing) error {
	var doubted *source.File
	for i, f := range li.Files {
		for _, h := range l.byLocation[li.Location(f)] {
			if f.Tag != "" && h.tag == f.Tag {
				l.keysMatch = true
				return nil
			}
			if f.Tag != "" && f.Status != source.Ignored && (doubted == nil || f.Size < doubted.Size) {
				doubted = &li.Files[i]
			}
		}
	}
	if l.keysMatch = li.Area == nil; l.keysMatch || doubted == nil {
		return nil
	}
	query, err := set.Rows(ctx, []*inspect.Part{{Key: doubted.Key}}, format.LineOptions("ISO88591", ','), "METADATA$FILE_CONTENT_KEY")
	if err != nil {
		return err
	}
	res, err := set.Session.Query(ctx, query)
	if err == nil {
		l.keysMatch = res.First().Text(0) == doubted.Tag
	} else if !session.IsBadData(err) {
		return err
	}
	return nil
}

// same reports whether h is the version that is listed now: by key where keys can be compared, else by time.
func (l *lineage) same(h held, f source.File) bool {
	if f.Tag != "" && h.tag != "" && (l.keysMatch || h.modified == "") {
		return h.tag == f.Tag
	}
	return h.modified == f.Modified.Format(sqlgen.VersionLayout)
}

// byTag indexes what the table holds by content.
func (l *lineage) byTag() map[string][]held {
	index := map[string][]held{}
	for _, versions := range l.byLocation {
		for _, h := range versions {
			index[h.tag] = append(index[h.tag], h)
		}
	}
	for _, versions := range index {
		slices.SortFunc(versions, func(a, b held) int { return strings.Compare(a.location, b.location) })
	}
	return index
}

// movedFrom returns the loaded file with the same name and bytes whose old path is gone, or -1.
// A file of another partition is other data, however alike its bytes.
func movedFrom(location string, twins []held) int {
	return slices.IndexFunc(twins, func(h held) bool {
		file, _, _ := strings.Cut(h.location, ".xlsx#")
		if file != h.location {
			file += ".xlsx"
		}
		return path.Base(h.location) == path.Base(location) && !source.OtherPartition(h.location, location) && source.Gone(file)
	})
}
