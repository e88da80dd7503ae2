package ledger

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/stagelift/stagelift/loader/internal/upload"
	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/session/sqlparse"
)

// Load is one file in Snowflake's history of a table.
type Load struct {
	// File is the URL, or the key on an internal stage.
	File       string
	At         time.Time
	Size, Rows int64
	// Status is as COPY_HISTORY spells it, in lower case: loaded, partially loaded, load failed.
	Status, Error, Pipe string
	Errors              int64
}

// InTable reports whether the load put rows into the table, or would have if the file had any.
func (l Load) InTable() bool { return l.Status == "loaded" || l.Status == "partially loaded" }

// How far back Snowflake remembers.
const (
	day             = 24 * time.Hour
	recentHistory   = 14*day - time.Hour
	accountHistory  = 364 * day
	metadataHistory = 64*day - time.Hour
)

const historyColumns = "STAGE_LOCATION, FILE_NAME, LAST_LOAD_TIME, FILE_SIZE, ROW_COUNT, STATUS, FIRST_ERROR_MESSAGE, PIPE_NAME, ERROR_COUNT"

// History returns the last 14 days of loads into a table, by anyone, oldest first.
func History(ctx context.Context, s *session.Session, table session.Name) ([]Load, error) {
	return readLoads(ctx, s, fmt.Sprintf(
		"SELECT %s FROM TABLE(%s.INFORMATION_SCHEMA.COPY_HISTORY(TABLE_NAME => %s, START_TIME => DATEADD(HOUR, -%d, CURRENT_TIMESTAMP())))",
		historyColumns, session.Ident(table.Database), session.Literal(table.String()), int(recentHistory.Hours())))
}

// accountLoads returns a year of loads, if the role may read ACCOUNT_USAGE.
func accountLoads(ctx context.Context, s *session.Session, table *Table) (loads []Load, allowed bool, err error) {
	loads, err = readLoads(ctx, s, fmt.Sprintf(
		"SELECT %s FROM SNOWFLAKE.ACCOUNT_USAGE.COPY_HISTORY WHERE TABLE_CATALOG_NAME = %s AND TABLE_SCHEMA_NAME = %s AND TABLE_NAME = %s AND LAST_LOAD_TIME >= %s::TIMESTAMP_LTZ",
		historyColumns, session.Literal(table.Name.Database), session.Literal(table.Name.Schema), session.Literal(table.Name.Object),
		session.Literal(table.Created.Format("2006-01-02 15:04:05 -07:00"))))
	if session.IsMissing(err) || session.IsDenied(err) {
		return nil, false, nil
	}
	return loads, err == nil, err
}

var internalLocation = regexp.MustCompile(`^((stages|tables|users)/[^/]*|@[^/]*)(/|$)`)

func readLoads(ctx context.Context, s *session.Session, query string) ([]Load, error) {
	var loads []Load
	_, err := s.Each(ctx, query, func(r session.Row) error {
		file := r.Text(1)
		if !strings.Contains(file, "://") {
			file = internalLocation.ReplaceAllString(r.Text(0), "") + file
		}
		loads = append(loads, Load{
			File: file, At: r.Time(2), Size: r.Int(3), Rows: r.Int(4), Error: r.Text(6), Pipe: r.Text(7), Errors: r.Int(8),
			Status: strings.ReplaceAll(strings.ToLower(r.Text(5)), "_", " "),
		})
		return nil
	})
	slices.SortStableFunc(loads, func(a, b Load) int { return a.At.Compare(b.At) })
	return loads, err
}

// latestLoads indexes loads by file, and those of uploads by their ID. A later failure does not hide rows that are in the table.
func latestLoads(loads []Load) map[string]Load {
	index := map[string]Load{}
	for _, l := range loads {
		key := l.File
		if id := upload.IDOf(l.File); id != "" && strings.Contains(l.File, "stagelift_") {
			key = id
		}
		if l.InTable() || l.Status == "load failed" && !index[key].InTable() {
			index[key] = l
		}
	}
	return index
}

// Pipes returns the names of the pipes that load into a table, as far as the role can see them.
func Pipes(ctx context.Context, s *session.Session, table session.Name) ([]string, error) {
	res, err := s.Query(ctx, "SHOW PIPES IN DATABASE "+session.Ident(table.Database))
	if err != nil {
		return nil, err
	}
	var pipes []string
	for _, r := range res.Rows {
		pipe := session.Name{Database: r.Get("database_name"), Schema: r.Get("schema_name"), Object: r.Get("name")}
		if target, ok := CopyTarget(r.Get("definition"), pipe); ok && target == table {
			pipes = append(pipes, pipe.String())
		}
	}
	return pipes, nil
}

// CopyTarget returns the table that a COPY statement loads; a short name is taken to be beside near.
func CopyTarget(statement string, near session.Name) (session.Name, bool) {
	tokens, err := sqlparse.Lex(statement)
	if err != nil || len(tokens) < 3 || tokens[0].Value != "COPY" || tokens[1].Value != "INTO" {
		return session.Name{}, false
	}
	end := 2
	for end+2 < len(tokens) && tokens[end+1].Text == "." {
		end += 2
	}
	name, err := session.ParseName(statement[tokens[2].Pos:tokens[end].End])
	name.Database, name.Schema = cmp.Or(name.Database, near.Database), cmp.Or(name.Schema, near.Schema)
	return name, err == nil
}

// Committed asks Snowflake how a transaction ended. It fails for one that is still running.
func Committed(ctx context.Context, s *session.Session, id string) (bool, error) {
	var n int64
	if _, err := fmt.Sscan(id, &n); err != nil {
		return false, fmt.Errorf("%q is not a transaction id", id)
	}
	res, err := s.Query(ctx, fmt.Sprintf("DESC TRANSACTION %d", n))
	if err != nil {
		return false, err
	}
	state := strings.ToLower(res.First().Get("state"))
	if state == "running" || state == "" {
		return false, fmt.Errorf("transaction %d has not ended", n)
	}
	return state == "committed", nil
}
