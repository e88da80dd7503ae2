package load

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/stagelift/stagelift/session/local/internal/source"
	"github.com/stagelift/stagelift/session/local/internal/sqlerr"
	"github.com/stagelift/stagelift/session/local/internal/translate"
)

// badValues visits, in the files' order, the records with a value that does not fit its column.
func (j *Job) badValues(ctx context.Context, src *source.Source, limit string, visit func(file int, f source.Fault)) error {
	req := j.request(src)
	req.Metadata, req.Carry = []string{translate.MetaRowNumber}, []string{translate.FileColumn, translate.MetaRowNumber}
	plan, err := translate.CheckedCopy(j.Env, req)
	if err != nil {
		return err
	}
	rows, err := j.Conn.QueryContext(ctx, fmt.Sprintf("SELECT %s, %s, %s, %s FROM (%s) WHERE %[3]s IS NOT NULL%[6]s",
		translate.FileColumn, translate.QuoteName(translate.MetaRowNumber), translate.ErrorColumn, translate.ErrorItemColumn, plan.SQL, limit))
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var file, item int
		var packed string
		var f source.Fault
		if err := rows.Scan(&file, &f.Row, &packed, &item); err != nil {
			return err
		}
		if f.Err = sqlerr.Unpack(packed); f.Err == nil {
			return fmt.Errorf("unreadable error of a row: %s", packed)
		}
		f.File = src.Files[file].MetadataName()
		if item < len(j.targets) {
			f.Column, f.Field = source.ColumnLabel(j.Table.Name, j.targets[item].Name, item), firstField(req.Items[item])
		}
		visit(file, f)
	}
	return rows.Err()
}

// judge reads the files without loading them and settles each one's status. It
// returns their faults in order: all in validation mode, otherwise the first.
func (j *Job) judge(ctx context.Context, files []*report) ([][]source.Fault, error) {
	src, err := j.open(ctx, files, true)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	faults, counts := make([][]source.Fault, len(files)), make([]int64, len(files))
	err = j.badValues(ctx, src, "", func(file int, f source.Fault) {
		if counts[file]++; counts[file] == 1 || j.Options.validation() != "" {
			faults[file] = append(faults[file], f)
		}
	})
	if err != nil {
		return nil, err
	}
	for i, r := range files {
		if err := src.Locate(ctx, i, faults[i]); err != nil {
			return nil, err
		}
		tally := src.Tally(i)
		faults[i] = append(faults[i], tally.Kept...)
		slices.SortStableFunc(faults[i], func(a, b source.Fault) int { return cmp.Compare(a.Offset, b.Offset) })
		var first *source.Fault
		if len(faults[i]) > 0 {
			first = &faults[i][0]
		}
		j.settle(r, tally, counts[i], first)
	}
	return faults, nil
}
