// Package loader is what the console and the command line both call. Data flows
// one way through it, as plain values:
//
//	List → Listing
//	Open → Job → Plan → Run → Result
//
// Nothing before Plan.Run changes a table. Errors are, or wrap, a
// *session.Error; session.Explain gives any of them a "what" and a "next".
package loader

import (
	"context"
	"io"

	"github.com/stagelift/stagelift/loader/internal/job"
	"github.com/stagelift/stagelift/loader/internal/journal"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/scratch"
	"github.com/stagelift/stagelift/loader/internal/workspace"
	"github.com/stagelift/stagelift/session"
)

// Options says where a Loader keeps things.
type Options struct {
	// Home is the folder for journals and work files.
	Home string
	// Target tells apart databases that give the same account name, as local ones do.
	Target string
	// ScratchSchema takes the temporary objects; the default is the session's schema.
	ScratchSchema string
	// Stdin is what the source "-" reads.
	Stdin io.Reader
	// ChunkSize is the size in bytes at which local text files are split; 0 chooses one from the file's size.
	ChunkSize int64
}

// Loader loads files through one session. It is safe for concurrent use.
type Loader struct{ env *job.Env }

// New returns a Loader. It sends no statement.
func New(s *session.Session, o Options) *Loader {
	return &Loader{&job.Env{
		Session: s, Scratch: scratch.New(s, o.ScratchSchema), Stdin: o.Stdin, ChunkSize: o.ChunkSize,
		Journal: journal.Open(o.Home, s.Place().Account+"\x00"+o.Target), Workspace: &workspace.Workspace{Home: o.Home},
	}}
}

// Session returns the session that the Loader uses.
func (l *Loader) Session() *session.Session { return l.env.Session }

// Close removes work files and uploads. Call it before closing the session.
func (l *Loader) Close(ctx context.Context) error { return l.env.Close(ctx) }

// signedIn runs work that changes no table, and once more after signing in again if the session has expired.
func signedIn[T any](ctx context.Context, env *job.Env, work func() (T, error)) (T, error) {
	value, err := work()
	if err != nil && env.Session.Lost() {
		if err := env.Session.Reconnect(ctx); err != nil {
			return value, err
		}
		return work()
	}
	return value, err
}

// Progress is the steps of some work, for a view to sample at any time. The zero value is ready.
type Progress = progress.Progress

// StepState is one step at one moment.
type StepState = progress.Snapshot

// State is how far a step has come.
type State = progress.State

// The states of a step.
const (
	Waiting = progress.Waiting
	Running = progress.Running
	Done    = progress.Done
	Failed  = progress.Failed
	Skipped = progress.Skipped
)
