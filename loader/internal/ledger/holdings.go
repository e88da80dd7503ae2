package ledger

import (
	"context"
	"fmt"
	"strings"

	"github.com/stagelift/stagelift/session"
)

// Holdings returns how many rows the table has from each location in a folder, listed or not.
// It sends a statement only if the view's status did not cover that folder.
func (r Reader) Holdings(ctx context.Context, table *Table, v *View, folder string) (map[string]int64, error) {
	rows := map[string]int64{}
	if !table.HasLineage() {
		return rows, nil
	}
	if strings.HasPrefix(folder, v.lineage.prefix) {
		for location, versions := range v.lineage.byLocation {
			if strings.HasPrefix(location, folder) {
				for _, h := range versions {
					rows[location] += h.rows
				}
			}
		}
		return rows, nil
	}
	query := fmt.Sprintf("SELECT _SOURCE_FILE, COUNT(*) FROM %s WHERE STARTSWITH(_SOURCE_FILE, %s) GROUP BY 1", table.Name, session.Literal(folder))
	_, err := r.Session.Each(ctx, query, func(r session.Row) error {
		rows[r.Text(0)] = r.Int(1)
		return nil
	})
	return rows, err
}
