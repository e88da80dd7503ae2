package load

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/session/local/internal/protocol"
	"github.com/stagelift/stagelift/session/local/internal/rowset"
	"github.com/stagelift/stagelift/session/local/internal/source"
	"github.com/stagelift/stagelift/session/local/internal/sqlerr"
	"github.com/stagelift/stagelift/session/local/internal/translate"
)

// badValues visits the records with a value that does not fit its column.
func (j *Job) badValues(ctx context.Context, src *source.Source, limit string, visit func(file int, f source.Fault)) error {
	req := j.request(src)
	req.Metadata, req.Carry = []string{translate.MetaRowNumber}, []string{source.FileColumn, translate.MetaRowNumber}
	plan, err := translate.CheckedCopy(j.Env, req)
	if err != nil {
		return err
	}
	rows, err := j.Conn.QueryContext(ctx, fmt.Sprintf("SELECT %s, %s, %s, %s FROM (%s) WHERE %[3]s IS NOT NULL%[6]s",
		source.FileColumn, translate.QuoteName(translate.MetaRowNumber), translate.ErrorColumn, translate.ErrorItemColumn, plan.SQL, limit))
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

// validate answers a COPY with VALIDATION_MODE, which loads nothing.
func (j *Job) validate(ctx context.Context, files []*report) (*protocol.Result, error) {
	if count, ok := strings.CutSuffix(strings.TrimPrefix(j.Options.validation(), "RETURN_"), "_ROWS"); ok {
		return j.firstRows(ctx, files, count)
	}
	faults, err := j.judge(ctx, files)
	if err != nil {
		return nil, err
	}
	set := rowset.New("ERROR, FILE, LINE:number, CHARACTER:number, BYTE_OFFSET:number, CATEGORY, CODE:number, SQL_STATE," +
		"COLUMN_NAME, ROW_NUMBER:number, ROW_START_LINE:number, REJECTED_RECORD")
	for _, f := range slices.Concat(faults...) {
		category := "conversion"
		if f.Parsing {
			category = "parsing"
		}
		set.Add(f.Err.Message, f.File, rowset.OrNull(f.Line), rowset.OrNull(f.Character), f.Offset, category, f.Err.Code, f.Err.State,
			f.Column, f.Row, rowset.OrNull(f.StartLine), rowset.OrNull(f.Record))
	}
	return set.Result(protocol.KindSelect), nil
}

func (j *Job) firstRows(ctx context.Context, files []*report, count string) (*protocol.Result, error) {
	src, err := j.open(ctx, files, false)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	if _, err := fmt.Sscan(count, &src.Limit); err != nil {
		return nil, err
	}
	plan, err := translate.Copy(j.Env, j.request(src))
	if err != nil {
		return nil, err
	}
	loaded := translate.Relation{Columns: j.targets}
	values := make([]string, len(j.targets))
	for i := range values {
		values[i] = plan.Values[i] + " AS " + plan.Targets[i]
	}
	loaded.SQL = fmt.Sprintf("(SELECT %s FROM (%s) LIMIT %s)", strings.Join(values, ", "), plan.SQL, count)
	query, err := selectAll(j.Env, loaded)
	if err != nil {
		return nil, err
	}
	set, err := rowset.Query(ctx, j.Conn, query, nil)
	if err != nil {
		return nil, j.explain(ctx, files, err)
	}
	return set.Result(protocol.KindSelect), nil
}
