package inspect

import (
	"context"
	"fmt"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/names"
	"github.com/stagelift/stagelift/session"
)

// blanks is what an empty field may hold; the last is DOS's end of file.
const blanks = `' \t\u001a'`

// Blank is the condition that a row is no data: all its fields are empty, or it repeats the header.
func (g *Group) Blank() string {
	if g.Shape.Kind != format.CSV || g.Shape.Custom != "" || g.Shape.Width < 2 {
		return "FALSE"
	}
	var empty, header []string
	for i := 1; i <= g.Shape.Width; i++ {
		empty = append(empty, fmt.Sprintf("NVL($%d, '')", i))
		if i <= min(len(g.Shape.Names), 8) && names.Position(g.Shape.Names[i-1]) == 0 {
			header = append(header, fmt.Sprintf("TRIM(NVL($%d, '')) = %s", i, session.Literal(g.Shape.Names[i-1])))
		}
	}
	condition := fmt.Sprintf("TRIM(%s, %s) = '' AND TRIM(CONCAT(%s), %[2]s) = '' AND $%[4]d IS NULL", empty[0], blanks, strings.Join(empty, ", "), g.Shape.Width+1)
	if len(header) > 1 {
		condition += " OR " + strings.Join(header, " AND ")
	}
	return "(" + condition + ")"
}

// Ragged is the condition that a row has the wrong number of fields, or that a
// JSON record is no object. It holds only under the shape's CountingOptions.
func (g *Group) Ragged() string {
	switch {
	case g.Shape.Custom != "" && g.Shape.Width > 0:
		return fmt.Sprintf("($%d IS NULL OR $%d IS NOT NULL)", g.Shape.Width, g.Shape.Width+1)
	case g.Shape.Custom != "":
	case g.Shape.Kind == format.JSON && !g.Whole():
		return "(NOT NVL(IS_OBJECT($1), FALSE))"
	case g.Shape.Kind == format.CSV:
		condition := fmt.Sprintf("$%d IS NULL OR $%d IS NOT NULL", g.Shape.Width, g.Shape.Width+1)
		if g.Shape.Width > len(g.Shape.Names) {
			condition += fmt.Sprintf(" OR $%d <> ''", g.Shape.Width)
		}
		return "((" + condition + ") AND NOT " + g.Blank() + ")"
	}
	return "FALSE"
}

// totalWords start the row of sums that spreadsheets put below a table.
const totalWords = `'TOTAL', 'TOTALS', 'TOTAL:', 'GRAND TOTAL', 'SUM', 'SUMME', 'GESAMT'`

func (s *Set) surveyCSV(ctx context.Context, g *Group, counted counting) error {
	list := []string{s.Area.KeySQL() + " AS F", g.Blank() + " AS B", g.Ragged() + " AS R", "IFF(LENGTH($1) < 13, UPPER($1), '') IN (" + totalWords + ") AS S"}
	totals := []string{"F", "COUNT(*)", "COUNT_IF(B)", "COUNT_IF(R)", "COUNT_IF(S)"}
	unnamed := map[int]int{} // From a field without a header to its place in the result.
	for i, name := range g.Shape.Names {
		if g.Shape.Header && names.Position(name) > 0 {
			unnamed[i] = len(totals)
			list, totals = append(list, fmt.Sprintf("$%d AS U%[1]d", i+1)), append(totals, fmt.Sprintf("COUNT_IF(TRIM(U%d) <> '')", i+1))
		}
	}
	used := map[int]bool{}
	for _, it := range g.Items {
		it.Records = 0
	}
	err := s.Scan(ctx, g.Items, scanParts, counted(func(parts []*Part) (err error) {
		if len(unnamed) == 0 {
			var plain []*Part
			if plain, parts, err = s.countPlain(ctx, g, parts); err != nil {
				return err
			}
			defer func() { // A batch that fails is read again, and must not count twice.
				for _, p := range plain {
					if err == nil {
						p.Item.Records += p.Records
					}
				}
			}()
		}
		if len(parts) == 0 {
			return nil
		}
		rows, err := s.Rows(ctx, parts, g.Shape.CountingOptions(), strings.Join(list, ", "))
		if err != nil {
			return err
		}
		return s.PerPart(ctx, "SELECT "+strings.Join(totals, ", ")+" FROM ("+rows+") GROUP BY F", parts, func(p *Part, r session.Row) {
			p.Records = r.Int(1)
			p.Item.Records, p.Item.Blank, p.Item.Ragged = p.Item.Records+r.Int(1), p.Item.Blank+r.Int(2), p.Item.Ragged+r.Int(3)
			p.Item.Totals += r.Int(4)
			for i, at := range unnamed {
				used[i] = used[i] || r.Int(at) > 0
			}
		})
	}))
	for i, name := range g.Shape.Names {
		// With neither a header nor a value in any row, it is a margin and no column.
		if _, blank := unnamed[i]; !blank || used[i] {
			g.Fields = append(g.Fields, format.Field{Name: name, Position: i + 1})
		}
	}
	return err
}

// countPlain counts records from the first and the last field alone, which is
// enough for nearly every file. The others, with a row that may be odd, need a look at all fields.
func (s *Set) countPlain(ctx context.Context, g *Group, parts []*Part) (plain, others []*Part, err error) {
	width := g.Shape.Width
	if width < 4 || width > len(g.Shape.Names) {
		return nil, parts, nil
	}
	odd := fmt.Sprintf("$%d IS NULL OR $%d IS NOT NULL OR IFF(TRIM($%[1]d, %[3]s) = '', TRIM($1, %[3]s) = '', FALSE) OR UPPER(TRIM($1)) IN (UPPER(%[4]s), %[5]s)",
		width, width+1, blanks, session.Literal(g.Shape.Names[0]), totalWords)
	rows, err := s.Rows(ctx, parts, g.Shape.CountingOptions(), s.Area.KeySQL()+" AS F, "+odd+" AS O")
	if err != nil {
		return nil, nil, err
	}
	err = s.PerPart(ctx, "SELECT F, COUNT(*), COUNT_IF(O) FROM ("+rows+") GROUP BY F", parts, func(p *Part, r session.Row) {
		if p.Records = r.Int(1); r.Int(2) > 0 {
			others = append(others, p)
		} else {
			plain = append(plain, p)
		}
	})
	return plain, others, err
}
