package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stagelift/stagelift/cmd/internal/demo"
	"github.com/stagelift/stagelift/loader"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/tui"
)

func (a *app) demoCommand() *cobra.Command {
	var reset, newDay bool
	cmd := &cobra.Command{
		Use: "demo", Short: "Try stagelift on sample files, with no account", Args: cobra.NoArgs,
		Long: `Write sample files and open the console on them, with a local database in place
of Snowflake. With no terminal it loads the orders and prints the steps.
Everything stays in ~/.stagelift/demo, or under $STAGELIFT_HOME.`,
		Example: `  stagelift demo
  stagelift demo --new-day    # adds a file for the next load
  stagelift demo --reset      # start again`,
		RunE: a.run(func(ctx context.Context, _ *cobra.Command, _ []string) error {
			if !hasEngine {
				return errNoEngine
			}
			if a.global.connection != "" {
				return usage("the demo runs on a local database, never on a connection", "leave out -c")
			}
			dir, err := filepath.Abs(filepath.Join(home(), "demo"))
			if err == nil && reset {
				err = os.RemoveAll(dir)
			}
			files := filepath.Join(dir, "files")
			if err == nil {
				err = os.MkdirAll(files, 0o700)
			}
			if err != nil {
				return err
			}
			if a.global.local == "" {
				a.global.local = filepath.Join(dir, "demo.db")
			}
			connect := func(ctx context.Context, name string) (tui.Connection, error) {
				return a.connectDemo(ctx, name, files, &newDay)
			}
			if isTerminal(a.in) && isTerminal(a.out) && !a.global.json {
				return a.console(ctx, tui.Options{
					Connect: connect, Model: model.Model{Source: "@LANDING"}, NewDay: func() (string, error) { return demo.AddDay(files) },
				})
			}
			c, err := connect(ctx, "")
			if err != nil {
				return err
			}
			err = a.load(ctx, "Loading ORDERS", false, func(ctx context.Context, _ *loader.Loader, p *loader.Progress) (*loader.Job, error) {
				return c.Loader.Open(ctx, loader.Request{Model: model.Model{Source: "@LANDING/orders/", Table: "ORDERS"}}, p)
			})
			if err == nil {
				fmt.Fprintf(a.err, "Look at the rows: stagelift --local \"%s\" sql \"select * from orders limit 5\"\n", session.Printable(a.global.local))
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&reset, "reset", false, "start again with fresh files and an empty database")
	cmd.Flags().BoolVar(&newDay, "new-day", false, "add the next day's orders file")
	return cmd
}

// connectDemo writes the sample files and makes the stage over them. Another connection that the user picks gets neither.
func (a *app) connectDemo(ctx context.Context, name, files string, newDay *bool) (tui.Connection, error) {
	c, err := a.connectTo(ctx, name)
	if err != nil || name != "" {
		return c, err
	}
	if err = demo.Write(files); err == nil && *newDay {
		_, err = demo.AddDay(files)
		*newDay = false
	}
	if err != nil {
		return c, err
	}
	url := "file:///" + strings.TrimPrefix(filepath.ToSlash(files), "/") + "/"
	return c, c.Loader.Session().Exec(ctx, "CREATE STAGE IF NOT EXISTS LANDING URL = "+session.Literal(url))
}
