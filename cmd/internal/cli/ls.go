package cli

import (
	"context"
	"io"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/stagelift/stagelift/loader"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// list signs in and lists the source that the arguments name; one with no files is an error.
func (a *app) list(ctx context.Context, m model.Model) (*loader.Loader, *loader.Listing, error) {
	l, err := a.connect(ctx)
	if err != nil {
		return nil, nil, err
	}
	li, err := l.List(ctx, m, nil)
	if err == nil && len(li.Files) == 0 {
		err = &session.Error{What: "there are no files in " + m.Source, Next: "check the path, which is case-sensitive, and any --from and --to"}
	}
	return l, li, err
}

type listedFile struct {
	Path     string        `json:"path"`
	Size     int64         `json:"size"`
	Modified time.Time     `json:"modified"`
	Status   loader.Status `json:"status"`
	Reason   string        `json:"reason"`
}

func (a *app) lsCommand() *cobra.Command {
	var flags modelFlags
	cmd := &cobra.Command{
		Use: "ls SOURCE", Short: "List files, and whether a table has them", Args: oneSource,
		Long: `List the files of a source, at any depth. With --table, or a model, each file
gets a status and a reason: new, loaded, changed, failed, removed, unknown or
ignored.` + sourceHelp,
		Example: `  stagelift ls @landing/orders/
  stagelift ls @landing/orders/ --table orders    # why each is loaded or not`,
		RunE: a.run(func(ctx context.Context, cmd *cobra.Command, args []string) error {
			m, err := flags.model(cmd, args)
			if err != nil {
				return err
			}
			l, li, err := a.list(ctx, m)
			if err == nil && m.Table != "" {
				li, err = l.Status(ctx, li, m.Table)
			}
			if err != nil {
				return err
			}
			files := make([]listedFile, len(li.Files))
			for i, f := range li.Files {
				files[i] = listedFile{f.Path, f.Size, f.Modified.Truncate(time.Second), f.Status, f.Reason}
			}
			return a.emit(struct {
				Files []listedFile `json:"files"`
			}{files}, func(w io.Writer) {
				rows := [][]string{{"PATH", "SIZE", "MODIFIED (UTC)", "STATUS", ""}}
				for _, f := range files {
					rows = append(rows, []string{f.Path, humanize.Bytes(uint64(f.Size)), f.Modified.Format(time.DateTime), string(f.Status), f.Reason})
				}
				writeTable(w, rows, func(i int) bool { return i == 1 })
			})
		}),
	}
	flags.registerTable(cmd.Flags())
	flags.registerSource(cmd.Flags())
	return cmd
}
