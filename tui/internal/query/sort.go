package query

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/stagelift/stagelift/session"
)

// sort takes the selected column to its next order. Only the server can sort a result that is cut off.
func (s *Screen) sort() {
	q := s.result.query
	switch column := s.grid.Column + 1; {
	case q.SortBy != column:
		q.SortBy, q.Descending = column, false
	case !q.Descending:
		q.Descending = true
	default:
		q.SortBy, q.Descending = 0, false
	}
	if s.result.More {
		s.ask(q)
		return
	}
	s.result.query = q
	s.fillGrid()
}

// fillGrid shows the result in its order, from the top.
func (s *Screen) fillGrid() {
	r := s.result
	columns, rows := slices.Clone(r.Columns), r.Rows
	if by := r.query.SortBy - 1; by >= 0 {
		if !r.More {
			rows = sorted(rows, by, columns[by].Type, r.query.Descending)
		}
		arrow := "↑ "
		if r.query.Descending {
			arrow = "↓ "
		}
		columns[by].Name = arrow + columns[by].Name
	}
	s.grid.Cursor.At = 0
	s.grid.Set(columns, rows)
}

// sorted returns rows by one column's values, with NULLs last either way and equal rows as they came.
func sorted(rows []session.Row, column int, kind string, descending bool) []session.Row {
	type keyed struct {
		row session.Row
		key sortKey
	}
	var values []keyed
	var nulls []session.Row
	for _, row := range rows {
		if row.Cells[column] == nil {
			nulls = append(nulls, row)
		} else {
			values = append(values, keyed{row, keyOf(row, column, kind)})
		}
	}
	slices.SortStableFunc(values, func(a, b keyed) int {
		if descending {
			a, b = b, a
		}
		return a.key.compare(b.key)
	})
	out := make([]session.Row, 0, len(rows))
	for _, v := range values {
		out = append(out, v.row)
	}
	return append(out, nulls...)
}

// sortKey orders values as Snowflake does: -inf, the numbers, inf, and then NaN or any text.
type sortKey struct {
	rank   int
	number *big.Rat
	text   string
}

func (a sortKey) compare(b sortKey) int {
	if a.number != nil && b.number != nil {
		return a.number.Cmp(b.number)
	}
	return cmp.Or(cmp.Compare(a.rank, b.rank), strings.Compare(a.text, b.text))
}

func keyOf(row session.Row, column int, kind string) sortKey {
	text := row.Text(column)
	switch kind, _, _ = strings.Cut(kind, "("); kind {
	case "TIMESTAMP_TZ", "TIMESTAMP_LTZ": // Their texts have offsets that differ.
		t := row.Time(column)
		return sortKey{number: new(big.Rat).Add(big.NewRat(t.Unix(), 1), big.NewRat(int64(t.Nanosecond()), 1e9))}
	case "NUMBER", "FLOAT", "DECFLOAT", "VARIANT":
		if f, err := strconv.ParseFloat(text, 64); err == nil && math.IsInf(f, 0) {
			return sortKey{rank: int(math.Copysign(1, f))}
		}
		if n, ok := new(big.Rat).SetString(text); ok {
			return sortKey{number: n}
		}
	}
	return sortKey{rank: 2, text: text}
}
