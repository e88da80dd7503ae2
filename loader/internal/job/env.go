// Package job gets a load ready without changing any table: it lists the
// source, chooses the files, uploads local ones, has them inspected, and
// completes the model from what they hold.
package job

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/stagelift/stagelift/loader/internal/journal"
	"github.com/stagelift/stagelift/loader/internal/ledger"
	"github.com/stagelift/stagelift/loader/internal/scratch"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/upload"
	"github.com/stagelift/stagelift/loader/internal/workspace"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// Env is what the jobs of one session share.
type Env struct {
	Session   *session.Session
	Scratch   *scratch.Space
	Journal   *journal.Store
	Workspace *workspace.Workspace
	Stdin     io.Reader
	// ChunkSize overrides the size at which uploads are split.
	ChunkSize int64
	// LastRun holds the id of the latest run that this session began.
	LastRun atomic.Pointer[string]

	mu        sync.Mutex
	zone      string // The session's id, joined to the zone that was set in it.
	stdin     *source.Listing
	uploaders map[string]*upload.Uploader
	listed    *model.Model // The model of the latest listing.
}

// Ledger returns the reader of file statuses.
func (e *Env) Ledger() ledger.Reader {
	return ledger.Reader{Session: e.Session, Scratch: e.Scratch, Journal: e.Journal}
}

// Finder returns what lists sources and makes stages.
func (e *Env) Finder() source.Finder { return source.Finder{Session: e.Session, Scratch: e.Scratch} }

// List finds the files of a model's source.
func (e *Env) List(ctx context.Context, m model.Model, arrived func([]source.File)) (*source.Listing, error) {
	e.Session.Hide(m.Secrets...)
	e.mu.Lock()
	e.listed = &m
	e.mu.Unlock()
	if m.Source != "-" {
		return e.Finder().List(ctx, m, arrived)
	}
	folder, err := e.Workspace.Folder()
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.Stdin == nil {
		return nil, &session.Error{What: "standard input is not available here", Next: "use `stagelift load - --table T`", Usage: true}
	}
	if e.stdin == nil {
		if e.stdin, err = source.Spool(ctx, e.Stdin, folder); err != nil {
			return nil, err
		}
	}
	return e.stdin.Clone(), nil
}

// Zone returns a model's time zone.
func Zone(m model.Model) string { return cmp.Or(m.Timezone, "UTC") }

// SetZone makes the session read times in zone, and undoes account settings that would change how text is read.
// With force unset, it sends nothing if that is done already.
func (e *Env) SetZone(ctx context.Context, zone string, force bool) error {
	state := e.Session.Place().Session + zone
	e.mu.Lock()
	same := e.zone == state
	e.zone = ""
	e.mu.Unlock()
	if !same || force {
		if err := e.Session.Exec(ctx, ZoneSQL(zone)); err != nil {
			return err
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.zone = state
	return nil
}

// ZoneSQL is the statement that SetZone sends.
func ZoneSQL(zone string) string {
	return "ALTER SESSION SET TIMEZONE = " + session.Literal(zone) + " DATE_INPUT_FORMAT = 'AUTO' TIME_INPUT_FORMAT = 'AUTO' " +
		"TIMESTAMP_INPUT_FORMAT = 'AUTO' TWO_DIGIT_CENTURY_START = 1970 QUOTED_IDENTIFIERS_IGNORE_CASE = FALSE"
}

// Close removes the uploads that would outlive the session, and the local work folder.
func (e *Env) Close(ctx context.Context) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.listed != nil { // A run that finds nothing new neither uploads nor locks, and so has not done this.
		e.clearDead(ctx, *e.listed)
		e.listed = nil
	}
	var errs []error
	var left []workspace.Upload
	for _, u := range e.uploaders {
		transfer, lasting := u.Store.(upload.Transfer)
		if !lasting {
			continue
		}
		if err := u.Remove(ctx); err != nil {
			root, _ := source.SplitURL(transfer.URL)
			errs, left = append(errs, err), append(left, workspace.Upload{Root: root, Prefix: u.Prefix()})
		}
	}
	clear(e.uploaders)
	return errors.Join(errors.Join(errs...), e.Workspace.Close(left...))
}
