// Package cli is the command line: flags, text and JSON output, and exit codes.
// It wires things together and leaves the work to loader.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/session/local"
)

// The exit codes, which scripts depend on.
const (
	exitOK        = 0
	exitFailed    = 1
	exitUsage     = 2
	exitPartial   = 3
	exitCancelled = 130
)

// errPartial ends a command that has said already what it left out.
var errPartial = errors.New("partial")

// app is one invocation.
type app struct {
	in       *os.File
	out, err io.Writer
	global   globalFlags
	// document is what --json prints when the command ends.
	document any
	// running is set once the flags and arguments are accepted.
	running  bool
	signedIn atomic.Bool

	// mu guards what follows, since the console signs in from other goroutines.
	mu      sync.Mutex
	engines map[string]*local.Engine
	closers []func() error
}

// Main runs the command that os.Args names, and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// The first signal asks for a clean stop; a second interrupt is the user's to force.
	context.AfterFunc(ctx, func() {
		signal.Reset(os.Interrupt)
	})
	// A closed pipe must not kill a load between two statements.
	signal.Ignore(syscall.SIGPIPE)
	a := &app{in: os.Stdin, out: os.Stdout, err: os.Stderr}
	root := a.rootCommand()
	cmd, err := root.ExecuteContextC(ctx)
	if closeErr := a.close(); closeErr != nil && err == nil {
		a.warn("while closing: " + closeErr.Error())
	}
	if err != nil && !a.running {
		a.global.json = a.global.json || slices.Contains(os.Args, "--json")
		err = &session.Error{What: err.Error(), Next: "see `" + cmd.CommandPath() + " --help`", Usage: true}
	}
	return a.finish(err)
}

func (a *app) onClose(closer func() error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closers = append(a.closers, closer)
}

// close releases what the command opened, the latest first.
func (a *app) close() (err error) {
	a.mu.Lock()
	closers := a.closers
	a.mu.Unlock()
	for _, closer := range slices.Backward(closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// finish prints the outcome and maps it to an exit code.
func (a *app) finish(err error) int {
	code := exitOK
	var failure *session.Error
	var stopped *stoppedError
	switch {
	case err == nil:
	case errors.As(err, &stopped):
		code, failure = exitCancelled, &stopped.failure
	case errors.Is(err, context.Canceled):
		code, failure = exitCancelled, &session.Error{What: "cancelled", Next: "run the same command again to go on"}
	case err == errPartial: //nolint:errorlint // Alone it has nothing to add; joined to another error it has.
		code = exitPartial
	default:
		if code, failure = exitFailed, session.Explain(err); errors.Is(err, errPartial) {
			code = exitPartial
		} else if failure.Usage {
			code = exitUsage
		}
	}
	if failure != nil {
		fmt.Fprintf(a.err, "error: %s\n next: %s\n", session.Printable(failure.What), session.Printable(failure.Next))
	}
	if a.global.json && (a.document != nil || failure != nil) {
		if err := writeDocument(a.out, a.document, failure); err != nil && !errors.Is(err, syscall.EPIPE) && code == exitOK {
			fmt.Fprintln(a.err, "error: cannot write the result:", err)
			return exitFailed
		}
	}
	return code
}

// run adapts a command's work to cobra.
func (a *app) run(work func(ctx context.Context, cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a.running = true
		return work(cmd.Context(), cmd, args)
	}
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func usage(what, next string) error { return &session.Error{What: what, Next: next, Usage: true} }
