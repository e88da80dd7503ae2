package inspect

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/coltype"
	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

var plainKey = regexp.MustCompile(`^[\pL\pN _.()/#%-]+$`)

// Member is SQL for the value of a key in the object value.
func Member(value, key string) string {
	if !plainKey.MatchString(key) || value != "$1" {
		return "GET(" + value + ", " + session.Literal(key) + ")"
	}
	return value + `:"` + key + `"`
}

// loadWhole is the way past the limit on keys.
const loadWhole = "load each record whole, with a model that has `format: {options: \"TYPE = JSON\"}` and a VARIANT column from $1"

// surveyJSON finds every key of every record, since a key that no column reads would be lost unseen.
func (s *Set) surveyJSON(ctx context.Context, g *Group, counted counting) error {
	type sighting struct {
		key    string
		record int64
	}
	keys, others := map[*Item][]sighting{}, map[*Item]int64{}
	for _, it := range g.Items {
		it.Records = 0
	}
	err := s.Scan(ctx, g.Items, scanParts, counted(func(parts []*Part) error {
		rows, err := s.Rows(ctx, parts, g.Shape.Options(),
			s.Area.KeySQL()+" AS F, METADATA$FILE_ROW_NUMBER AS N, IS_OBJECT($1) AS O, OBJECT_KEYS(IFF(IS_OBJECT($1), $1, NULL)) AS A")
		if err != nil {
			return err
		}
		// Records with the same keys are flattened once. A FLATTEN can hold its input
		// once for each element, so it gets only keys, and not too many.
		query := fmt.Sprintf("SELECT T.F, K.VALUE::VARCHAR, T.O, MIN(T.LO), MAX(T.HI), SUM(T.C), MAX(T.W) FROM "+
			"(SELECT F, O, LO, HI, C, ARRAY_SIZE(A) AS W, IFF(ARRAY_SIZE(A) > %d, NULL, A) AS V FROM "+
			"(SELECT F, O, A, MIN(N) AS LO, MAX(N) AS HI, COUNT(*) AS C FROM (%s) GROUP BY 1, 2, 3)) T, "+
			"LATERAL FLATTEN(INPUT => T.V, OUTER => TRUE) K GROUP BY 1, 2, 3", model.MaxColumns, rows)
		return s.PerPart(ctx, query, parts, func(p *Part, r session.Row) {
			if r.Int(6) > model.MaxColumns {
				p.Item.Fault = &format.Fault{What: fmt.Sprintf("a record has %d keys, and the limit is %d", r.Int(6), model.MaxColumns), Next: loadWhole}
			}
			p.Item.Records += max(r.Int(4), p.Records) - p.Records
			p.Records = max(r.Int(4), p.Records)
			if r.Cells[1] != nil {
				keys[p.Item] = append(keys[p.Item], sighting{r.Text(1), r.Int(3)})
			} else if r.Text(2) != "true" {
				others[p.Item] += r.Int(5)
			}
		})
	}))
	if err != nil {
		return err
	}
	for _, it := range g.Items {
		slices.SortFunc(keys[it], func(a, b sighting) int { return cmp.Or(cmp.Compare(a.record, b.record), cmp.Compare(a.key, b.key)) })
		found, listed := map[string]bool{}, map[string]bool{}
		order := it.Shape.Names
		for _, k := range keys[it] {
			found[k.key], order = true, append(order, k.key)
		}
		it.Shape.Names = slices.DeleteFunc(order, func(key string) bool {
			drop := listed[key] || !found[key]
			listed[key] = true
			return drop
		})
		if len(keys) > 0 {
			it.Ragged = others[it]
		}
	}
	if !g.Shape.Array || s.Limit > 0 {
		return nil
	}
	return s.findCutArrays(ctx, g)
}

// findCutArrays looks at each file's last character: Snowflake reads an array that is cut off between two records without a word.
func (s *Set) findCutArrays(ctx context.Context, g *Group) error {
	return s.Scan(ctx, g.Items, scanParts, func(parts []*Part) error {
		rows, err := s.Rows(ctx, parts, format.LineOptions("ISO88591", ','),
			s.Area.KeySQL()+` AS F, METADATA$FILE_ROW_NUMBER AS N, RIGHT(RTRIM($1, ' \t\r\n'), 1) AS C`)
		if err != nil {
			return err
		}
		return s.PerPart(ctx, "SELECT F, MAX_BY(C, N) FROM ("+rows+") GROUP BY F", parts, func(p *Part, r session.Row) {
			if r.Text(1) != "]" {
				p.Item.Fault = &format.Fault{What: "the JSON array is cut off: it has no closing ]", Next: "fetch or export the file again"}
			}
		})
	})
}

// surveyTyped reads the columns that Parquet, Avro and ORC files declare; no row is scanned.
func (s *Set) surveyTyped(ctx context.Context, g *Group, counted counting) error {
	name, err := s.namedFormat(ctx, g.Shape.Options())
	if err != nil {
		return err
	}
	return s.Scan(ctx, g.Items, 1000, counted(func(parts []*Part) error {
		location, files := s.Area.Names(Keys(parts))
		if !strings.HasPrefix(location, "'") {
			location = session.Literal(location)
		}
		res, err := s.Session.Query(ctx, fmt.Sprintf("SELECT * FROM TABLE(INFER_SCHEMA(LOCATION => %s, FILE_FORMAT => %s, FILES => (%s)))",
			location, session.Literal(name), session.Literals(files)))
		if err != nil {
			return err
		}
		slices.SortStableFunc(res.Rows, func(a, b session.Row) int { return cmp.Compare(a.Int(a.Index("order_id")), b.Int(b.Index("order_id"))) })
		var all []string
		tails := map[string]*Item{}
		for i, p := range parts {
			tails[strings.TrimPrefix(files[i], "/")] = p.Item
		}
		for _, r := range res.Rows {
			column := r.Get("column_name")
			g.declare(column, r.Get("type"))
			all = append(all, column)
			for file := range strings.SplitSeq(r.Get("filenames"), ",") {
				if it := byTail(tails, strings.TrimSpace(file)); it != nil && !slices.Contains(it.Shape.Names, column) {
					it.Shape.Names = append(it.Shape.Names, column)
				}
			}
		}
		for _, p := range parts {
			if len(p.Item.Shape.Names) == 0 { // FILENAMES is only a help; without it a file may have any of the columns.
				p.Item.Shape.Names = all
			}
		}
		return nil
	}))
}

// byTail finds the item whose name the path ends in, longest first.
func byTail(tails map[string]*Item, path string) *Item {
	for more := true; more; _, path, more = strings.Cut(path, "/") {
		if it := tails[path]; it != nil {
			return it
		}
	}
	return nil
}

func (g *Group) declare(column, typeName string) {
	t, err := coltype.Parse(typeName)
	if err != nil || t.Nested() {
		t = coltype.Of(coltype.Variant)
	}
	i := slices.IndexFunc(g.Fields, func(f format.Field) bool { return f.Name == column })
	if i < 0 {
		i, g.Fields = len(g.Fields), append(g.Fields, format.Field{Name: column})
	}
	if !slices.Contains(g.Fields[i].Declared, t) {
		g.Fields[i].Declared = append(g.Fields[i].Declared, t)
	}
}

// fieldsOf lists the keys of a group's files in order of first appearance. With none, the record itself is the field.
func fieldsOf(g *Group) []format.Field {
	declared := map[string][]coltype.Type{}
	for _, f := range g.Fields {
		declared[f.Name] = f.Declared
	}
	var fields []format.Field
	seen := map[string]bool{}
	for _, it := range g.Items {
		for _, name := range it.Shape.Names {
			if !seen[name] {
				seen[name], fields = true, append(fields, format.Field{Name: name, Declared: declared[name]})
			}
		}
	}
	if len(fields) == 0 {
		return []format.Field{{Name: "$1", Position: 1}}
	}
	return fields
}

// findMeetings asks which keys of nearly the same name ever stand in one record. The others are one column, spelled two ways.
func (s *Set) findMeetings(ctx context.Context, g *Group, pairs [][2]int) error {
	var list, totals []string
	for i, pair := range pairs {
		list = append(list, fmt.Sprintf("%s IS NOT NULL AND %s IS NOT NULL AS M%d", Member("$1", g.Fields[pair[0]].Name), Member("$1", g.Fields[pair[1]].Name), i))
		totals = append(totals, fmt.Sprintf("COUNT_IF(M%d)", i))
	}
	return s.Scan(ctx, g.Items, scanParts, func(parts []*Part) error {
		rows, err := s.Rows(ctx, parts, g.Shape.Options(), strings.Join(list, ", "))
		if err != nil {
			return err
		}
		res, err := s.Session.Query(ctx, "SELECT "+strings.Join(totals, ", ")+" FROM ("+rows+")")
		if err != nil {
			return err
		}
		for i, pair := range pairs {
			if res.First().Int(i) > 0 {
				g.Fields[pair[0]].Own, g.Fields[pair[1]].Own = true, true
			}
		}
		return nil
	})
}
