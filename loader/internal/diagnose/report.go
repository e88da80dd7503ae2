package diagnose

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/stagelift/stagelift/loader/internal/charset"
	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/problem"
	"github.com/stagelift/stagelift/loader/internal/sqlgen"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/session"
)

// report turns one batch's bad rows into problems.
func (c *checker) report(ctx context.Context, g *inspect.Group, values []sqlgen.Value, rows []*badRow) error {
	room := min(len(rows), max(MaxRows-c.rows, 0))
	for _, row := range rows[room:] {
		c.found.overflow(row.part.Item)
	}
	if rows = rows[:room]; len(rows) == 0 {
		return nil
	}
	shape := g.Shape
	if shape.Encoding == "" {
		shape.Encoding = "UTF8"
	}
	lines, err := c.locate(ctx, shape, rows)
	if err != nil {
		return err
	}
	c.rows += len(rows)
	for _, row := range rows {
		path, own := row.part.Item.Path, lines[row.part]
		c.found.Bad[path]++
		if shape.Skip > 0 {
			c.found.Headers[path] = strings.Join(span(own, 1, int64(shape.Skip)), "\n")
		}
		if shape.Encoding != "UTF8" {
			if c.found.Encodings == nil {
				c.found.Encodings = map[string]string{}
			}
			c.found.Encodings[path] = shape.Encoding
		}
		p := locateRow(row, shape, own)
		if row.ragged {
			c.found.Problems = append(c.found.Problems, c.raggedProblem(p, shape))
		}
		for _, i := range slices.Sorted(maps.Keys(row.texts)) {
			c.found.Problems = append(c.found.Problems, c.valueProblem(p, shape, values[i], row.texts[i]))
		}
	}
	return nil
}

// locateRow gives a row's place in the user's own file, however that was split.
func locateRow(row *badRow, shape format.Shape, lines map[int64]string) problem.Problem {
	record := row.ordinal
	for _, earlier := range row.part.Item.Parts[:slices.Index(row.part.Item.Parts, row.part)] {
		record += earlier.Records
	}
	p := problem.Problem{File: row.part.Item.Path, Record: &record, Raw: row.json}
	if row.first == 0 {
		return p
	}
	line := row.first + row.part.Lines
	p.Line = &line
	if shape.Array {
		return p
	}
	from := row.first - neighbours
	if row.part.Lines > 0 { // Above a later chunk's first row stands a copy of the header.
		from = max(from, int64(shape.Skip)+1)
	}
	p.Raw = strings.Join(span(lines, row.first, row.last), "\n")
	p.Before, p.After = span(lines, from, row.first-1), span(lines, row.last+1, row.last+neighbours)
	return p
}

// The causes of a row that is wrong as a whole.
const (
	TooFewFields  = "too few fields"
	TooManyFields = "too many fields"
	NotAnObject   = "not an object"
	OtherHeader   = "the file has other columns"
)

func (c *checker) raggedProblem(p problem.Problem, shape format.Shape) problem.Problem {
	p.Next = "mend the line, or leave such rows out with --on-error skip-row"
	if shape.Kind != format.CSV {
		p.Cause, p.Message = NotAnObject, "the record is "+words.Quote(p.Raw)+", not a JSON object like the others"
		return p
	}
	cells, _ := shape.Cells(p.Raw)
	norm, width := "the header has", len(shape.Names)
	switch {
	case c.Given != nil:
		norm, width = "the COPY expects", shape.Width
	case shape.Custom != "":
		norm, width = "the model expects", shape.Width
	case !shape.Header:
		norm = "the first row has"
	case shape.Width > width && len(cells) != shape.Width:
		norm, width = "the other rows have", shape.Width
	}
	p.Cause, p.Message = TooFewFields, fmt.Sprintf("%s, but %s %d", words.Count(len(cells), "field"), norm, width)
	if p.Mark = [2]int{len(p.Raw), len(p.Raw)}; len(cells) > width {
		p.Cause, p.Mark[0] = TooManyFields, cells[width].Start
		p.Next = fmt.Sprintf("put quotes around a value that holds %s, or leave such rows out with --on-error skip-row", words.Quote(shape.Delimiter))
	}
	header := c.found.Headers[p.File]
	header = header[strings.LastIndexByte(header, '\n')+1:]
	if own, _ := shape.Cells(header); shape.Custom != "" && header != "" && len(own) == len(cells) {
		p.Cause, p.Mark = OtherHeader, [2]int{}
		p.Message += fmt.Sprintf("; the file's header has %d too: %.300s", len(own), header)
		p.Next = "fields are read by position here, so give this file a COPY of its own, or use `stagelift load SOURCE --table T`, which matches columns by name"
	}
	return p
}

func (c *checker) valueProblem(p problem.Problem, shape format.Shape, v sqlgen.Value, text string) problem.Problem {
	p.Column, p.Value = &v.Column, &text
	p.Cause, p.Message, p.Next = c.explain(v, text)
	if cells, _ := shape.Cells(p.Raw); shape.Kind == format.CSV && v.Position > 0 && v.Position <= len(cells) {
		p.Mark = [2]int{cells[v.Position-1].Start, cells[v.Position-1].End}
	} else if at := strings.Index(p.Raw, text); at >= 0 && text != "" {
		p.Mark = [2]int{at, at + len(text)}
	}
	return p
}

// fault reports a file that cannot be read to its end, with the lines around the place if they can be had.
func (c *checker) fault(ctx context.Context, it *inspect.Item) error {
	p := c.FaultProblem(it)
	c.found.Unreadable[it.Path] = true
	cs, _ := charset.Lookup(it.Shape.Encoding)
	// Each costs a statement, and a folder in the wrong encoding has a fault in every file.
	if i := lastPartBefore(it); i >= 0 && len(c.found.Unreadable) <= 20 && !cs.Wide() {
		part, lines, shape := it.Parts[i], lineSet{}, it.Shape
		n := it.Fault.Line - part.Lines
		shape.Encoding = "ISO88591"
		err := c.readLines(ctx, c.Set.First(int(n)+neighbours), it.Parts[i:i+1], shape, fmt.Sprintf("METADATA$FILE_ROW_NUMBER >= %d", n-neighbours), lines)
		if err != nil && !session.IsBadData(err) {
			return err
		}
		for number, text := range lines[part] {
			data, _ := charmap.ISO8859_1.NewEncoder().Bytes([]byte(text))
			text, _ = format.Head{Data: data[:min(len(data), 4096)]}.Text(cs)
			lines[part][number] = strings.ToValidUTF8(text, "\ufffd")
		}
		p.Raw, p.Before, p.After = lines[part][n], span(lines[part], n-neighbours, n-1), span(lines[part], n+1, n+neighbours)
		if at := strings.IndexRune(p.Raw, '\ufffd'); at >= 0 {
			p.Mark = [2]int{at, at + len("\ufffd")}
		} else if strings.Contains(p.Next, "--quote") {
			p.Mark = strayQuote(it.Shape, p.Raw)
		}
	}
	c.found.Problems = append(c.found.Problems, p)
	return nil
}

// strayQuote returns the span of the first quoted field that does not end as one should.
func strayQuote(shape format.Shape, line string) [2]int {
	cells, _ := shape.Cells(line)
	for _, c := range cells {
		if _, clean := shape.Cells(line[c.Start:c.End]); !clean || shape.Inside([]byte(line[c.Start:c.End]), false) {
			return [2]int{c.Start, c.End}
		}
	}
	return [2]int{}
}

// lastPartBefore returns the part that holds the line of the item's fault, or -1.
func lastPartBefore(it *inspect.Item) int {
	for i, p := range slices.Backward(it.Parts) {
		if p.Lines+int64(it.Shape.Skip) < it.Fault.Line || i == 0 && it.Fault.Line > 0 {
			return i
		}
	}
	return -1
}
