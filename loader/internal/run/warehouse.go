package run

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/session"
)

// Warehouse is the session's warehouse. Its Name is empty if there is none.
type Warehouse struct{ Name, Size, State string }

// CurrentWarehouse looks the warehouse up without waking it.
func CurrentWarehouse(ctx context.Context, s *session.Session) (Warehouse, error) {
	w := Warehouse{Name: s.Place().Warehouse}
	if w.Name == "" {
		return w, nil
	}
	res, err := s.Query(ctx, "SHOW WAREHOUSES")
	if err != nil {
		return w, err
	}
	for _, r := range res.Rows {
		if r.Get("name") == w.Name {
			w.Size, w.State = r.Get("size"), strings.ToLower(r.Get("state"))
		}
	}
	return w, nil
}

// slots is how many files the warehouse loads at once: 8 on an X-Small, doubling with each size.
func (w Warehouse) slots() int {
	sizes := []string{"x-small", "small", "medium", "large", "x-large", "2x-large", "3x-large", "4x-large", "5x-large", "6x-large"}
	return 8 << max(slices.Index(sizes, strings.ToLower(w.Size)), 0)
}

// A run under both limits is one transaction. The second is also Snowflake's limit on FILES.
const (
	smallBytes = 1 << 30
	maxFiles   = 1000
)

// batch cuts files into the runs that one COPY takes. A COPY ends with its
// slowest file, so a large load is sorted by size and cut at whole waves of
// the warehouse's slots; it aims at twenty batches or more, so that progress shows.
func batch(items []*inspect.Item, slots int) [][]*inspect.Item {
	total := inspect.Size(items)
	target := int64(smallBytes)
	if total >= smallBytes {
		target = min(max(total/20, int64(slots)<<24), int64(slots)<<30)
		items = slices.Clone(items)
		slices.SortStableFunc(items, func(a, b *inspect.Item) int { return cmp.Compare(b.Size, a.Size) })
	}
	most := maxFiles
	if slots < maxFiles {
		most -= maxFiles % slots
	}
	var batches [][]*inspect.Item
	start, parts, bytes := 0, 0, int64(0)
	for i, it := range items {
		if i > start && (parts+len(it.Parts) > most || bytes >= target && (parts%slots == 0 || parts > i-start && parts > slots)) {
			batches, start, parts, bytes = append(batches, items[start:i]), i, 0, 0
		}
		parts, bytes = parts+len(it.Parts), bytes+it.Size
	}
	return append(batches, items[start:])
}

// warehouseTime adds up the steps that sent a query, a COPY or DML.
func warehouseTime(steps []*progress.Step) (total time.Duration) {
	for _, step := range steps {
		if slices.ContainsFunc(step.SQL(), needsWarehouse.MatchString) {
			total += step.Snapshot().Elapsed
		}
	}
	return total
}

var needsWarehouse = regexp.MustCompile(`(?is)^(COPY|INSERT|DELETE|UPDATE|MERGE|WITH|SELECT .* FROM)\b`)
