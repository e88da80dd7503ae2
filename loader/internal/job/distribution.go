package job

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/stagelift/stagelift/loader/internal/coltype"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// bars is how many bins a histogram has, and how many top values are named.
const bars = 12

// Distribution says how a column's values are spread. It has Bins or Top, or neither if every value is NULL.
type Distribution struct {
	// Bins count the values in ranges of equal width from Min to Max.
	Bins     []int64
	Min, Max string
	// Top holds the most frequent values, the commonest first.
	Top []Frequency
}

// Frequency is a value and the number of rows that have it.
type Frequency struct {
	Value string
	Rows  int64
}

// loaded returns the column of that name.
func (j *Job) loaded(name string) (model.Column, error) {
	i := slices.IndexFunc(j.Mapping.Columns, func(c model.Column) bool { return c.Name == name })
	if i < 0 {
		return model.Column{}, &session.Error{What: "column " + name + " is not in the load", Next: "choose a column that is loaded"}
	}
	return j.Mapping.Columns[i], nil
}

// values returns the column of that name, and a query of its sampled values, named V, without the NULLs.
func (j *Job) values(ctx context.Context, name string) (model.Column, string, error) {
	c, err := j.loaded(name)
	if err != nil {
		return c, "", err
	}
	relation, err := j.Relation(ctx, true, c.Stored())
	return c, fmt.Sprintf("SELECT %s AS V FROM (%s) WHERE %[1]s IS NOT NULL", session.Ident(c.Stored()), relation), err
}

// Distribution returns a histogram of a column of many numbers or dates, and the top values of any other.
func (j *Job) Distribution(ctx context.Context, column string) (Distribution, error) {
	c, values, err := j.values(ctx, column)
	if err != nil {
		return Distribution{}, err
	}
	value, position := "V", ""
	switch t := sqlgen.TypeOf(c); {
	case t.Numeric():
		position = "V::FLOAT"
	case t.Kind == coltype.Date || t.IsTimestamp():
		position = "DATE_PART(EPOCH_SECOND, V)::FLOAT"
	case t.Nested():
		value = "TO_JSON(V)"
	case t.Kind == coltype.Geography || t.Kind == coltype.Geometry:
		value = "ST_ASWKT(V)"
	}
	var d Distribution
	if position != "" {
		if d, err = j.histogram(ctx, values, position); err != nil || d.Bins != nil {
			return d, err
		}
	}
	res, err := j.Session.Query(ctx, fmt.Sprintf("SELECT %s, COUNT(*) FROM (%s) GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT %d", value, values, bars))
	if err != nil {
		return d, err
	}
	for _, r := range res.Rows {
		d.Top = append(d.Top, Frequency{r.Text(0), r.Int(1)})
	}
	return d, nil
}

// histogram bins values by position. It has no bins if the values are few enough to name, or have no finite range.
func (j *Job) histogram(ctx context.Context, values, position string) (Distribution, error) {
	res, err := j.Session.Query(ctx, fmt.Sprintf("SELECT COUNT(DISTINCT V), MIN(V), MAX(V), MIN(%s), MAX(%[1]s) FROM (%s)", position, values))
	if err != nil {
		return Distribution{}, err
	}
	r := res.First()
	low, _ := strconv.ParseFloat(r.Text(3), 64) // NULL reads as 0, and so as no range.
	high, _ := strconv.ParseFloat(r.Text(4), 64)
	width := (high - low) / bars
	if r.Int(0) <= bars || width <= 0 || math.IsNaN(width) || math.IsInf(width, 0) {
		return Distribution{}, nil
	}
	res, err = j.Session.Query(ctx, fmt.Sprintf("SELECT FLOOR((%s - '%g'::FLOAT) / '%g'::FLOAT)::INTEGER, COUNT(*) FROM (%s) GROUP BY 1", position, low, width, values))
	if err != nil {
		return Distribution{}, err
	}
	d := Distribution{Bins: make([]int64, bars), Min: r.Text(1), Max: r.Text(2)}
	for _, bin := range res.Rows {
		d.Bins[min(max(bin.Int(0), 0), bars-1)] += bin.Int(1)
	}
	return d, nil
}
