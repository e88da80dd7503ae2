// Package history keeps load metadata: which files went into which table. It
// is written in the transaction that writes the rows, so the two cannot disagree.
// The package also answers COPY_HISTORY, and keeps and answers QUERY_HISTORY.
package history

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/stagelift/stagelift/session/local/internal/translate"
)

// How long Snowflake remembers a load, and how long COPY_HISTORY shows it.
const (
	Memory  = 64 * 24 * time.Hour
	Visible = 14 * 24 * time.Hour
)

// Status is the outcome for one file, as COPY reports it.
type Status string

// The outcomes.
const (
	Loaded          Status = "LOADED"
	PartiallyLoaded Status = "PARTIALLY_LOADED"
	Failed          Status = "LOAD_FAILED"
	Skipped         Status = "LOAD_SKIPPED"
)

// Load is one attempt to load one file.
type Load struct {
	// URL and Tag identify the file and its version.
	URL, Tag string
	// Name is the file's path from Location, which is the path that COPY was given.
	Name, Location         string
	Size                   int64
	At                     time.Time
	Status                 Status
	Parsed, Loaded         int64
	ErrorLimit, ErrorsSeen int64
	FirstError             FirstError
}

// FirstError is the first fault in a file. Zero values are unknown.
type FirstError struct {
	Message, Column string
	Line, Character int64
}

// Querier runs a query; both a pool and a single connection do.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// InsertSQL returns the statement that records loads.
func InsertSQL(table int64, loads []Load) string {
	return "INSERT INTO _stagelift.loads VALUES " + values(table, loads)
}

func values(table int64, loads []Load) string {
	rows := make([]string, len(loads))
	for i, l := range loads {
		e := l.FirstError
		rows[i] = fmt.Sprintf("(%d, %s, %s, %s, %s, %d, %d, '%s', %d, %d, %d, %d, %s, %d, %d, %s)",
			table, translate.QuoteText(l.URL), translate.QuoteText(l.Tag), translate.QuoteText(l.Name), translate.QuoteText(l.Location),
			l.Size, l.At.UnixNano(), l.Status, l.Parsed, l.Loaded, l.ErrorLimit, l.ErrorsSeen,
			translate.QuoteText(e.Message), e.Line, e.Character, translate.QuoteText(e.Column))
	}
	return strings.Join(rows, ", ")
}

// ClearSQL returns the statements that forget all the loads of a table or a pipe.
func ClearSQL(table int64) string {
	return fmt.Sprintf("DELETE FROM _stagelift.pipe_loads WHERE table_id = %[1]d;\nDELETE FROM _stagelift.loads WHERE table_id = %[1]d", table)
}

// Version is one version of one file.
type Version struct{ URL, Tag string }

// Known is what a table remembers of its loads.
type Known struct {
	// First is the time of the table's first load, or zero.
	First time.Time
	// Versions holds the files whose rows went in within Memory.
	Versions map[Version]bool
}

// Read adds what q can see of a table's loads of the URLs from low to high.
func (k *Known) Read(ctx context.Context, q Querier, table int64, low, high string, now time.Time) error {
	rows, err := q.QueryContext(ctx, fmt.Sprintf(`
		WITH loaded AS NOT MATERIALIZED (FROM _stagelift.loads WHERE table_id = %d AND status <> '%s')
		SELECT url, tag, loaded_ns FROM loaded WHERE loaded_ns > %d AND url BETWEEN %s AND %s
		UNION ALL SELECT '', '', min(loaded_ns) FROM loaded HAVING count(*) > 0`,
		table, Failed, now.Add(-Memory).UnixNano(), translate.QuoteText(low), translate.QuoteText(high)))
	if err != nil {
		return err
	}
	defer rows.Close()
	if k.Versions == nil {
		k.Versions = map[Version]bool{}
	}
	for rows.Next() {
		var v Version
		var ns int64
		if err := rows.Scan(&v.URL, &v.Tag, &ns); err != nil {
			return err
		}
		k.Versions[v] = true
		if at := time.Unix(0, ns); k.First.IsZero() || at.Before(k.First) {
			k.First = at
		}
	}
	return rows.Err()
}

// Uncertain reports whether a file is so old that its load could have been forgotten.
func (k *Known) Uncertain(modified, now time.Time) bool {
	horizon := now.Add(-Memory)
	return modified.Before(horizon) && !k.First.IsZero() && k.First.Before(horizon)
}
