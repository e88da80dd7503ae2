package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/stagelift/stagelift/loader"
	"github.com/stagelift/stagelift/session"
)

func (a *app) checkCommand() *cobra.Command {
	var flags modelFlags
	var out reportFlags
	var queryID string
	cmd := &cobra.Command{
		Use: "check SOURCE --table T | MODEL | --query-id ID", Short: "Find every row that would fail, without loading",
		Long: `List every bad row with its file, line and cause, where a load stops at the
first. It changes no table, and exits with 1 if there is a bad row.` + sourceHelp,
		Example: `  stagelift check orders.yml
  stagelift check @landing/returns/ --table returns -o bad.csv    # exit 1
  stagelift check --query-id ID    # a COPY that history lists; exit 1`,
		Args: func(cmd *cobra.Command, args []string) error {
			if queryID != "" {
				return cobra.NoArgs(cmd, args)
			}
			return oneSource(cmd, args)
		},
		RunE: a.run(func(ctx context.Context, cmd *cobra.Command, args []string) error {
			open := func(ctx context.Context, l *loader.Loader, p *loader.Progress) (*loader.Job, error) {
				return l.OpenQuery(ctx, queryID, p)
			}
			if queryID == "" {
				m, err := flags.loadModel(cmd, args)
				if err != nil {
					return err
				}
				open = opening(m)
			}
			var report *loader.Report
			var warnings []string
			err := a.read(ctx, "Checking", open, func(ctx context.Context, job *loader.Job, p *loader.Progress) (err error) {
				warnings = job.Mapping().Warnings
				report, err = job.Check(ctx, p)
				return err
			})
			if err != nil {
				return err
			}
			if len(report.Problems) == 0 {
				a.warn(warnings...)
			}
			if err := a.showReport(report, out); err != nil {
				return err
			}
			if report.Refusal != nil {
				e := session.Explain(report.Refusal)
				a.warn("with these mended, the load would still be refused: " + e.What + " (" + e.Next + ")")
			}
			if a.global.json || len(report.Problems) == 0 {
				return report.Err()
			}
			files, _ := report.Counts()
			return &session.Error{
				What: "the check found " + count(int64(len(report.Problems)), "problem") + " in " + count(int64(files), "file"),
				Next: "the report says what to do about each cause",
			}
		}),
	}
	flags.registerAll(cmd.Flags())
	out.register(cmd)
	cmd.Flags().StringVar(&queryID, "query-id", "", "check the files, format and select list of the COPY with this `id`")
	return cmd
}
