package run

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// copy runs one COPY and matches its result against the files asked for.
func (p *Plan) copy(ctx context.Context, t *transaction, c *copying, step *progress.Step) error {
	p.showCopied(t, step)
	rows, skipped, err := p.sendCopy(ctx, c.sql, c.sel.Parts)
	// Whether a rollback or a TRUNCATE makes Snowflake forget a file at once is not documented. These are known not to be in the table.
	retry := slices.DeleteFunc(slices.Clone(skipped), func(part *inspect.Part) bool {
		return p.mode != model.Overwrite && !p.Job.View.Tried[part.Item.Key] && !p.Job.Model.Reload || c.landing != nil
	})
	if err == nil && len(retry) > 0 {
		var more map[*inspect.Part]int64
		again := p.Job.Select(c.sel.Group, retry)
		more, _, err = p.sendCopy(ctx, again.Copy(p.into.String(), c.values, true), retry)
		maps.Copy(rows, more)
	}
	if err == nil && c.landing != nil {
		err = p.insert(ctx, c, rows)
	}
	if session.IsBadData(err) {
		p.suspects = t.items
		if inspect.Size(p.Items) < smallBytes {
			p.suspects = slices.DeleteFunc(slices.Clone(p.Items), p.isCommitted)
		}
	}
	if err != nil {
		return err
	}
	for _, part := range c.sel.Parts {
		if n, ok := rows[part]; ok {
			t.rows[part.Item] += n
		} else {
			p.skipped = append(p.skipped, part.Item)
		}
		if p.copiedBytes += part.Item.Size / int64(len(part.Item.Parts)); part == part.Item.Parts[len(part.Item.Parts)-1] {
			p.copiedFiles++
			p.copiedBytes += part.Item.Size % int64(len(part.Item.Parts))
		}
	}
	p.showCopied(t, step)
	return nil
}

func (p *Plan) showCopied(open *transaction, step *progress.Step) {
	var safe int64
	for _, t := range p.committed {
		safe += t.total()
	}
	rows := safe + open.total()
	detail := fmt.Sprintf("%s/%s · %s", humanize.Comma(p.copiedFiles), words.Count(len(p.Items), "file"), words.Count(rows, "row"))
	// Until the end, say what a cancel would keep.
	if unfinished := p.copiedFiles < int64(len(p.Items)); unfinished && p.batches > 1 {
		detail += ", " + humanize.Comma(safe) + " committed"
	} else if unfinished {
		detail += " · all or nothing"
	}
	if seconds := step.Snapshot().Elapsed.Seconds(); p.copiedBytes > 0 && seconds >= 1 {
		detail += " · " + words.Bytes(int64(float64(p.copiedBytes)/seconds)) + "/s"
	}
	step.Count(p.copiedBytes, inspect.Size(p.Items), detail)
}

// sendCopy returns the rows that each part brought, and the parts that Snowflake's load metadata made it skip.
func (p *Plan) sendCopy(ctx context.Context, sql string, parts []*inspect.Part) (rows map[*inspect.Part]int64, skipped []*inspect.Part, err error) {
	res, err := p.Job.Session.Query(ctx, sql)
	if err != nil {
		return nil, nil, err
	}
	results := map[string]session.Row{}
	for _, r := range res.Rows {
		results[p.Job.Set.Area.KeyOf(r.Get("file"))] = r
	}
	rows = map[*inspect.Part]int64{}
	for _, part := range parts {
		r, reported := results[part.Key]
		n, shape := r.Int(r.Index("rows_loaded")), part.Item.Shape
		mismatch := func(what string) error {
			return &session.Error{What: part.Item.Path + ": " + what, Next: "its transaction was rolled back; run the same command again"}
		}
		switch {
		case !reported:
			return nil, nil, mismatch("COPY's result does not mention it, so it may have vanished, or another COPY is loading it")
		case r.Get("status") == "LOAD_SKIPPED" && len(part.Item.Parts) == 1:
			skipped = append(skipped, part)
		case r.Get("status") != "LOADED":
			return nil, nil, mismatch("COPY reports " + r.Get("status") + ": " + r.Get("first_error"))
		case shape.Kind == format.CSV && shape.Custom == "" && n != part.Records:
			return nil, nil, mismatch(fmt.Sprintf("COPY loaded %s, but it had %d when it was read a moment ago; it may have changed", words.Count(n, "row"), part.Records))
		default:
			rows[part] = n
		}
	}
	return rows, skipped, nil
}

// insert moves landed rows into the table, and makes sure that only those meant to stay behind do.
func (p *Plan) insert(ctx context.Context, c *copying, rows map[*inspect.Part]int64) error {
	s := p.Job.Session
	var landed, want int64
	for _, n := range rows {
		landed += n
	}
	if c.sel.Where != "" {
		for part := range rows {
			rows[part] = 0
		}
		if err := p.Job.Set.PerPart(ctx, c.landing.Count, c.sel.Parts, func(part *inspect.Part, r session.Row) { rows[part] = r.Int(1) }); err != nil {
			return err
		}
	} else {
		for part := range rows {
			if it := part.Item; part == it.Parts[0] {
				rows[part] -= it.Blank + p.rejected(it)
			}
		}
	}
	for _, n := range rows {
		want += n
	}
	inserted, err := p.count(ctx, c.landing.Insert)
	if err != nil {
		return err
	}
	p.insertGap += inserted - want // A file's chunks may be spread over statements, so this is judged at the commit.
	if c.sel.Where != "" {
		p.filtered += landed - inserted
	}
	return s.Exec(ctx, c.landing.Clear)
}
