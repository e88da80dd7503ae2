package inspect

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/stagelift/stagelift/loader/internal/charset"
	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/names"
	"github.com/stagelift/stagelift/loader/model"
)

// Heads reads the first lines of staged items.
func (s *Set) Heads(ctx context.Context, items []*Item, cs charset.Charset, lines int) (map[*Item]format.Head, error) {
	heads := map[*Item]format.Head{}
	if err := s.readPieces(ctx, items, cs, '\n', lines, heads); err != nil {
		return nil, err
	}
	// A line can be longer than any value, as in a JSON array without line breaks. Between commas it still reads.
	faults := map[*Item]*format.Fault{}
	failed := Filter(items, func(it *Item) bool { return it.Fault != nil && tooLong.MatchString(it.Fault.What) })
	for _, it := range failed {
		faults[it], it.Fault = it.Fault, nil
	}
	err := s.readPieces(ctx, failed, cs, ',', 2000, heads)
	for it, fault := range faults {
		if it.Fault != nil {
			it.Fault = fault
		}
	}
	return heads, err
}

var tooLong = regexp.MustCompile(`(?i)too (long|large)|exceed|longer than`)

func (s *Set) readPieces(ctx context.Context, items []*Item, cs charset.Charset, end byte, count int, heads map[*Item]format.Head) error {
	const jsonBytes = 16 << 10 // Of JSON only the first keys are wanted.
	encoding := "ISO88591"
	if cs.Wide() {
		encoding = cs.Snowflake
	}
	keep := fmt.Sprintf("IFF(LEFT($1, 2) IN ('{\"', '[{'), %d, %d)", jsonBytes, format.HeadBytes)
	list := fmt.Sprintf("%s, METADATA$FILE_ROW_NUMBER, LEFT($1, %s), LENGTH($1)", s.Area.KeySQL(), keep)
	return s.Scan(ctx, items, scanParts, func(parts []*Part) error {
		query, err := s.First(count).Rows(ctx, parts, format.LineOptions(encoding, end), list)
		if err != nil {
			return err
		}
		res, err := s.Session.Query(ctx, query)
		if err != nil {
			return err
		}
		type piece struct {
			text string
			cut  bool
		}
		pieces := map[string][]piece{}
		for _, r := range res.Rows { // Rows come in no order.
			key, n := r.Text(0), int(r.Int(1))
			for len(pieces[key]) < n {
				pieces[key] = append(pieces[key], piece{})
			}
			pieces[key][max(n, 1)-1] = piece{r.Text(2), r.Int(3) > int64(utf8.RuneCountInString(r.Text(2)))}
		}
		for _, p := range parts {
			head := format.Head{Decoded: cs.Wide(), Cut: end != '\n'}
			for _, line := range pieces[p.Key] {
				if head.Data = append(head.Data, line.text...); line.cut {
					head.Cut = true
					break
				}
				head.Data = append(head.Data, end)
			}
			if !head.Decoded && bytes.ContainsFunc(head.Data, func(r rune) bool { return r >= utf8.RuneSelf }) {
				if head.Data, err = charmap.ISO8859_1.NewEncoder().Bytes(head.Data); err != nil {
					return err
				}
			}
			heads[p.Item] = head
		}
		return nil
	})
}

// HeadLines is how many lines of a file are needed to find its shape under f.
func HeadLines(f model.Format) int {
	if f.SkipLines != nil {
		return format.HeadLines + *f.SkipLines
	}
	return format.HeadLines
}

// ShapeStaged finds the shape of every staged item. expected holds the keys of headers that the load knows of.
func (s *Set) ShapeStaged(ctx context.Context, f model.Format, expected map[string]bool) error {
	cs, err := charset.Lookup(f.Encoding)
	if err != nil {
		return err
	}
	// Reading a head may cost a scan of the file. Of large columnar files one of
	// each extension is looked at; should another not be what it is called, the next statement names it.
	const large = 8 << 20
	witness := map[format.Kind]*Item{}
	var looked, trusted []*Item
	for _, it := range s.Items {
		kind := format.KindOf(format.Extension(it.Path))
		if kind.Typed() && it.Size >= large && witness[kind] != nil {
			trusted = append(trusted, it)
			continue
		}
		if looked = append(looked, it); it.Size >= large {
			witness[kind] = it
		}
	}
	for len(looked) > 0 {
		heads, err := s.Heads(ctx, looked, cs, HeadLines(f))
		if err != nil {
			return err
		}
		Shape(looked, heads, f, expected)
		looked, trusted = Filter(trusted, func(it *Item) bool {
			it.Shape.Kind = format.KindOf(format.Extension(it.Path))
			return witness[it.Shape.Kind].Shape.Kind != it.Shape.Kind
		}), nil
	}
	for _, it := range s.Items {
		switch {
		case it.Shape.Kind == format.Workbook:
			it.Fault = &format.Fault{What: "it is a workbook or a zip archive, which Snowflake cannot read", Next: "load a workbook from your own disk, where it is converted on upload", Foreign: true}
		case it.Shape.Kind == format.JSON && cs.Snowflake != "UTF8":
			it.Fault = &format.Fault{What: "Snowflake reads JSON only as UTF-8", Next: "leave out --encoding, or load the file from your own disk, where it is converted on upload"}
		}
	}
	return nil
}

// Shape gives each item its shape or its fault. A header that is certain in one file settles it for the others.
func Shape(items []*Item, heads map[*Item]format.Head, f model.Format, expected map[string]bool) {
	seen := map[string]int{}
	keys := map[string]string{}
	key := func(header string) string {
		if _, ok := keys[header]; !ok {
			keys[header] = names.Key(header)
		}
		return keys[header]
	}
	sniff := func(it *Item, known func(string) bool) {
		var err error
		it.Shape, err = format.Sniff(it.Path, heads[it], f, known)
		it.Fault, _ = errors.AsType[*format.Fault](err)
	}
	items = Filter(items, func(it *Item) bool { return it.Fault == nil })
	for _, it := range items {
		sniff(it, func(h string) bool { return expected[key(h)] })
		if it.Shape.Header {
			for _, name := range it.Shape.Names {
				seen[key(name)]++
			}
		}
	}
	for _, it := range items {
		if it.Shape.Kind == format.CSV && len(items) > 1 && (it.Shape.Doubt != "" || !it.Shape.Header) {
			own := 0
			if it.Shape.Header {
				own = 1
			}
			sniff(it, func(h string) bool { return expected[key(h)] || seen[key(h)] > own })
		}
	}
	// Files of one width whose first lines are all text and all different most likely have no header.
	if len(items) > 1 && !slices.ContainsFunc(items, func(it *Item) bool {
		return it.Shape.Doubt != format.AssumedHeader || it.Shape.Width != items[0].Shape.Width
	}) {
		for _, it := range items {
			it.Fault = &format.Fault{Line: 1, What: "the files' first lines differ, so this one could be a header or the first row", Next: "say which with --header or --no-header"}
		}
	}
}

// ShapeAsWritten gives every item the user's own format options. kind stands in if they name no type.
func (s *Set) ShapeAsWritten(m model.Model, kind format.Kind) {
	fields := 0
	for _, c := range append(slices.Clip(m.Columns), model.Column{From: m.Ignore}) {
		for _, from := range c.Sources() {
			fields = max(fields, names.Position(from))
		}
	}
	shape := format.AsWritten(m.Format.Options, kind, fields)
	for _, it := range s.Items {
		it.Shape = shape
	}
}
