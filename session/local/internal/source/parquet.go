package source

import (
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stagelift/stagelift/session/local/internal/translate"
)

const zonedTimestamp = "TIMESTAMP WITH TIME ZONE"

// parquetFiles is Parquet files of any mix of schemas, seen as one relation.
type parquetFiles struct {
	groups []*parquetGroup
	// fields has every column of any file.
	fields []translate.Field
}

// parquetGroup is the files that share one schema.
type parquetGroup struct {
	footers []*footer
	columns []parquetColumn
	options string
}

type parquetColumn struct {
	element
	// sql reads the column as Snowflake would, and has the DuckDB type kind.
	sql, kind string
}

func (s *Source) group(footers []*footer) (*parquetFiles, error) {
	p := &parquetFiles{}
	bySchema := map[string]*parquetGroup{}
	for _, f := range footers {
		schema := fmt.Sprintf("%#v", f.elements[1:])
		if bySchema[schema] == nil {
			g, err := s.describe(f)
			if err != nil {
				return nil, err
			}
			bySchema[schema] = g
			p.groups = append(p.groups, g)
		}
		bySchema[schema].footers = append(bySchema[schema].footers, f)
	}
	index := map[string]int{}
	for _, g := range p.groups {
		for _, c := range g.columns {
			i, seen := index[c.name]
			if !seen {
				index[c.name] = len(p.fields)
				p.fields = append(p.fields, translate.Field{Key: c.name, Stored: fmt.Sprintf("field_%d", len(p.fields)), DuckDB: c.kind})
			} else {
				p.fields[i].DuckDB = commonType(p.fields[i].DuckDB, c.kind)
			}
		}
	}
	markAbsent(p.fields, p.groups)
	return p, nil
}

// markAbsent notes which files lack each field. There it is missing, which is not the same as null.
func markAbsent(fields []translate.Field, groups []*parquetGroup) {
	for i, field := range fields {
		var files []string
		for _, g := range groups {
			if !slices.ContainsFunc(g.columns, func(c parquetColumn) bool { return c.name == field.Key }) {
				for _, f := range g.footers {
					files = append(files, strconv.Itoa(f.file))
				}
			}
		}
		if files != nil {
			fields[i].Absent = "%s" + translate.FileColumn + " IN (" + strings.Join(files, ", ") + ")"
		}
	}
}

// describe asks DuckDB how it reads the columns of a file.
func (s *Source) describe(f *footer) (*parquetGroup, error) {
	o := s.opts.Format.Options
	vectorized := o.Bool("USE_VECTORIZED_SCANNER")
	g := &parquetGroup{options: fmt.Sprintf("hive_partitioning = false, binary_as_string = %t", o.Bool("BINARY_AS_TEXT") && !vectorized)}
	elements := f.topLevel()
	query := fmt.Sprintf("SELECT column_type FROM (DESCRIBE FROM read_parquet(%s, %s))", pathList([]*footer{f}), g.options)
	err := s.each(query, func(rows *sql.Rows) error {
		i := len(g.columns)
		if i == len(elements) {
			return fmt.Errorf("DuckDB finds more columns in %s than its schema has", f.path)
		}
		c := parquetColumn{element: elements[i], sql: fmt.Sprintf("c%d", i)}
		err := rows.Scan(&c.kind)
		if c.kind == "JSON" {
			c.kind = mixed
		}
		c.readTimestamp(vectorized, vectorized || o.Bool("USE_LOGICAL_TYPE"))
		g.columns = append(g.columns, c)
		return err
	})
	return g, err
}

// readTimestamp applies the rules of Snowflake's two scanners. DuckDB follows
// the logical type, and reads INT96 without a zone.
func (c *parquetColumn) readTimestamp(vectorized, logical bool) {
	switch {
	case !strings.HasPrefix(c.kind, "TIMESTAMP") || strings.HasSuffix(c.kind, "]"):
	case c.physical == "INT96":
		if vectorized {
			c.swapZone()
		}
	case logical && c.utcNanos():
		c.sql, c.kind = c.sql+"::VARCHAR", translate.InstantText
	case logical:
		if c.logical == "" && c.kind != zonedTimestamp { // The legacy annotation alone means UTC.
			c.swapZone()
		}
	case c.converted != "":
		if c.logical != "" || c.kind == zonedTimestamp {
			c.swapZone()
		}
	case strings.Contains(c.logical, "MILLIS=Milli"):
		c.sql, c.kind = "epoch_ms("+c.sql+")", "BIGINT"
	case strings.Contains(c.logical, "MICROS=Micro"):
		c.sql, c.kind = "epoch_us("+c.sql+")", "BIGINT"
	default:
		c.sql, c.kind = "epoch_ns("+c.sql+")", "BIGINT"
	}
}

// swapZone turns an instant into its UTC wall time, or the reverse.
func (c *parquetColumn) swapZone() {
	if c.kind == zonedTimestamp {
		c.sql, c.kind = "make_timestamp(epoch_us("+c.sql+"))", "TIMESTAMP"
	} else {
		c.sql, c.kind = "make_timestamptz(epoch_us("+c.sql+"))", zonedTimestamp
	}
}

func (p *parquetFiles) sql(req translate.ScanRequest) string {
	selects := make([]string, len(p.groups))
	for i, g := range p.groups {
		selects[i] = g.sql(req)
	}
	return "(" + strings.Join(selects, " UNION ALL ") + ")"
}

func (g *parquetGroup) sql(req translate.ScanRequest) string {
	files := make([]string, len(g.footers))
	for i, f := range g.footers {
		files[i] = strconv.Itoa(f.file)
	}
	items := []string{
		fmt.Sprintf("[%s][file_index::BIGINT + 1] AS %s", strings.Join(files, ", "), translate.FileColumn),
		"file_row_number + 1 AS " + translate.QuoteName(translate.MetaRowNumber),
	}
	for _, field := range req.Fields {
		items = append(items, g.value(field)+" AS "+translate.QuoteName(field.Stored))
	}
	// Numbered names cannot clash with each other or with DuckDB's virtual columns.
	names := make([]string, len(g.columns))
	for i := range names {
		names[i] = fmt.Sprintf("c%d", i)
	}
	query := fmt.Sprintf("SELECT %s FROM read_parquet(%s, %s) AS files(%s)",
		strings.Join(items, ", "), pathList(g.footers), g.options, strings.Join(names, ", "))
	if req.MaxRowNumber > 0 {
		query += fmt.Sprintf(" WHERE file_row_number < %d", req.MaxRowNumber)
	}
	return query
}
