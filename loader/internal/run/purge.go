package run

import (
	"context"
	"os"
	"slices"

	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/job"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/words"
)

func removeSQL(area *source.Area, parts []*inspect.Part) string {
	location, pattern := area.Reach(inspect.Keys(parts))
	return "REMOVE " + location + " PATTERN = " + pattern
}

// addPurge removes the source files that were loaded whole. COPY's own PURGE
// would also take partly loaded ones, and may not wait for the commit.
func (p *Plan) addPurge() {
	whole := inspect.Filter(p.Items, func(it *inspect.Item) bool { return p.rejected(it) == 0 })
	if p.Job.Model.Format.Sheet != "" {
		whole = inspect.Filter(whole, func(it *inspect.Item) bool { return !it.Shape.Converted })
		if books := inspect.Filter(p.Items, func(it *inspect.Item) bool { return it.Shape.Converted }); len(books) > 0 {
			p.warn("not deleted, since --sheet loads one sheet and there may be other sheets: %s", words.List(inspect.Paths(books)))
		}
	}
	area := p.Job.View.Area
	var shown []string
	if area != nil {
		for _, parts := range inspect.Batches(inspect.Parts(whole), maxFiles) {
			shown = append(shown, area.RelistSQL(inspect.Keys(parts)), removeSQL(area, parts))
		}
	}
	p.irreversible = "it deleted its source files (--purge), so the rows could not be loaded again"
	p.add("Remove source files", func(ctx context.Context, step *progress.Step) (err error) {
		items := inspect.Filter(whole, func(it *inspect.Item) bool { return !slices.Contains(p.skipped, it) })
		var kept []string
		if area != nil {
			kept, err = p.purgeStaged(ctx, area, inspect.Batches(inspect.Parts(items), maxFiles))
		} else {
			for _, it := range items {
				if source.Unchanged(it.File) != nil || os.Remove(source.OnDisk(it.Key)) != nil {
					kept = append(kept, it.Path)
				}
			}
		}
		if step.Say(words.Count(len(items)-len(kept), "file")); len(kept) > 0 {
			p.warn("not deleted, since they changed meanwhile or could not be removed alone: %s", words.List(kept))
		}
		return err
	}, shown...)
}

// purgeStaged sends a REMOVE only after LIST has shown that its pattern reaches those very files and no other.
func (p *Plan) purgeStaged(ctx context.Context, area *source.Area, queue [][]*inspect.Part) (kept []string, err error) {
	for len(queue) > 0 {
		parts := queue[0]
		queue = queue[1:]
		now := map[string]source.File{}
		if err := area.Each(ctx, p.Job.Session, area.RelistSQL(inspect.Keys(parts)), func(f source.File) { now[f.Key] = f }); err != nil {
			return kept, err
		}
		exact := len(now) == len(parts) && !slices.ContainsFunc(parts, func(part *inspect.Part) bool { return !job.Unchanged(part.Item.File, now) })
		switch {
		case exact:
			if err := p.Job.Session.Exec(ctx, removeSQL(area, parts)); err != nil {
				return kept, err
			}
		case len(parts) == 1:
			kept = append(kept, parts[0].Item.Path)
		default:
			queue = append(queue, parts[:len(parts)/2], parts[len(parts)/2:])
		}
	}
	return kept, nil
}
