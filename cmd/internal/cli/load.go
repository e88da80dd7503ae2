package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stagelift/stagelift/loader"
	"github.com/stagelift/stagelift/session"
)

func (a *app) loadCommand() *cobra.Command {
	var flags modelFlags
	cmd := &cobra.Command{
		Use: "load SOURCE --table T | MODEL", Short: "Load files into a table", Args: oneSource,
		Long: `Load the files that the table does not have yet, and create the table if it is
missing. A bad row stops the load, and by default a rerun doubles no row.
It asks before it removes or doubles rows; with no terminal that takes --yes.` + sourceHelp,
		Example: `  stagelift load @landing/orders/ --table orders
  stagelift load orders.yml --from 2024-03-01 --to 2024-03-31
  stagelift load ./export --table sales --mode overwrite --yes
  stagelift load 'export/*.csv' --table refunds --on-error skip-row`,
		RunE: a.run(func(ctx context.Context, cmd *cobra.Command, args []string) error {
			a.document = &loader.Result{Status: "failed", Warnings: []string{}, Failed: []loader.FailedFile{}}
			m, err := flags.loadModel(cmd, args)
			if err != nil {
				return err
			}
			return a.loadModel(ctx, m, flags.yes)
		}),
	}
	flags.registerAll(cmd.Flags())
	return cmd
}

// load plans the job that open gives, asks if it must, and runs it.
func (a *app) load(ctx context.Context, title string, yes bool, open opener) error {
	res := &loader.Result{Status: "failed"}
	l, err := a.connect(ctx)
	var plan *loader.Plan
	p := &loader.Progress{}
	run := func(ctx context.Context) (err error) {
		res, err = plan.Run(ctx, p)
		return err
	}
	if err == nil {
		err = a.watch(ctx, title, p, func(ctx context.Context) error {
			job, err := open(ctx, l, p)
			if err != nil {
				return err
			}
			if plan, err = job.Plan(ctx, p); err != nil || plan.Consent != "" && !yes {
				return err
			}
			return run(ctx)
		})
	}
	if err == nil && plan.Consent != "" && !yes {
		a.warn(plan.Warnings...)
		if err = a.confirm(ctx, plan.Consent); err == nil {
			p = &loader.Progress{}
			err = a.watch(ctx, title, p, run)
		}
	}
	return a.report(res, plan, err)
}

// report prints a run's result, and returns the error that gives its exit code.
func (a *app) report(res *loader.Result, plan *loader.Plan, err error) error {
	res.Failed = append([]loader.FailedFile{}, res.Failed...)
	if res.Warnings = append([]string{}, res.Warnings...); errors.Is(err, context.Canceled) {
		res.Status = "cancelled"
	}
	a.warn(res.Warnings...)
	printErr := a.emit(res, func(w io.Writer) {
		if res.Run == "" {
			return
		}
		gap := " " // A log gets one line, to search for; a terminal would wrap it inside the run's id.
		if isTerminal(a.out) {
			gap = "\n"
		}
		fmt.Fprint(w, session.Printable(outcome(res, plan)))
		if res.Status != "nothing_new" {
			fmt.Fprintf(w, "%sWarehouse time %s. Run %s: %s.", gap, res.Warehouse.Round(10*time.Millisecond), res.Run, res.Status)
		}
		fmt.Fprintln(w)
	})
	if printErr != nil { // The load is what it is, whether or not anyone reads of it.
		a.warn(printErr.Error())
	}
	switch {
	case res.Status == "partial" && err == nil:
		return errPartial
	case res.Status == "partial":
		return errors.Join(err, errPartial)
	}
	return err
}

// outcome says in a sentence what a run did.
func outcome(res *loader.Result, plan *loader.Plan) string {
	if res.Status == "nothing_new" {
		return fmt.Sprintf("Nothing new for %s; %s skipped.", plan.Table, count(int64(res.FilesSkipped), "file"))
	}
	text := fmt.Sprintf("Loaded %s from %s into %s in %s", count(res.RowsLoaded, "row"), count(int64(res.FilesLoaded), "file"), plan.Table, res.Took.Round(10*time.Millisecond))
	if plan.Query {
		text = strings.Replace(text, "0 files", "the query", 1)
	}
	if res.FilesLoaded == 0 && res.RowsLoaded == 0 {
		text = "Nothing was loaded into " + plan.Table
	}
	rejected := "rejected"
	if res.FilesFailed > 0 { // The bad rows are then not all that the table lacks.
		rejected = "found bad"
	}
	for _, part := range []struct {
		n          int64
		noun, verb string
	}{{int64(res.FilesSkipped), "file", "skipped"}, {int64(res.FilesFailed), "file", "failed and left out whole"}, {res.RowsRejected, "row", rejected}} {
		if part.n > 0 {
			text += "; " + count(part.n, part.noun) + " " + part.verb
		}
	}
	return text + "."
}
