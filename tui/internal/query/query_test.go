package query

import (
	"slices"
	"testing"

	"github.com/stagelift/stagelift/session"
)

func TestValuesSortByTheirType(t *testing.T) {
	for kind, want := range map[string][]string{
		"NUMBER(38,2)": {"-10.00", "-9.50", "9.00", "10.00", "900000000000000000000.01", "900000000000000000000.02"},
		"FLOAT":        {"-inf", "-2", "1e-08", "3", "1e+21", "inf", "NaN"},
		"VARCHAR":      {"", "10", "9", "B", "a"},
		"VARIANT":      {"9", "10", `"a"`},
		"TIMESTAMP_TZ": {"2024-01-01 12:00:00 +09:00", "2024-01-01 04:00:00 +00:00", "2024-01-01 04:00:00.5 +00:00"},
	} {
		rows := []session.Row{{Cells: []*string{nil}}}
		for _, text := range slices.Backward(want) {
			rows = append(rows, session.Row{Cells: []*string{&text}})
		}
		var got []string
		for _, row := range sorted(rows, 0, kind, false)[:len(want)] {
			got = append(got, row.Text(0))
		}
		if !slices.Equal(got, want) || sorted(rows, 0, kind, true)[len(want)].Cells[0] != nil {
			t.Errorf("%s sorts as %q, want %q and then NULL", kind, got, want)
		}
	}
}
