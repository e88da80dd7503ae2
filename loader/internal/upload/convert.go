package upload

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/stagelift/stagelift/loader/internal/charset"
	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/workbook"
	"github.com/stagelift/stagelift/loader/model"
)

// Convert rewrites, in folder, what Snowflake cannot read: a workbook as CSV, and JSON in another encoding as UTF-8.
func Convert(ctx context.Context, it *inspect.Item, f model.Format, expected map[string]bool, folder string) error {
	isWorkbook := it.Shape.Kind == format.Workbook
	if !isWorkbook && (it.Shape.Kind != format.JSON || it.Shape.Encoding == "UTF8") {
		return nil
	}
	out, err := os.CreateTemp(folder, "converted")
	if err != nil {
		return diskError(err)
	}
	var doubt string
	if isWorkbook {
		doubt, err = workbook.Convert(ctx, it.OnDisk, f.Sheet, out)
		f = model.Format{Type: "csv", Delimiter: ",", Quote: `"`, LineEnding: "lf", Trim: new(false), Header: f.Header, SkipLines: f.SkipLines}
	} else {
		err = transcode(ctx, it, out)
		f, it.Recoded = model.Format{Type: "json"}, it.Shape.Encoding
	}
	if err := errors.Join(err, out.Close()); err != nil {
		return diskError(err)
	}
	it.OnDisk = out.Name()
	head, err := Head(it.OnDisk, inspect.HeadLines(f), false)
	if err == nil {
		inspect.Shape([]*inspect.Item{it}, map[*inspect.Item]format.Head{it: head}, f, expected)
		it.Shape.Converted, it.Shape.Doubt = isWorkbook, strings.Trim(doubt+"; "+it.Shape.Doubt, "; ")
	}
	return err
}

func transcode(ctx context.Context, it *inspect.Item, out io.Writer) error {
	cs, err := charset.Lookup(it.Shape.Encoding)
	if err != nil {
		return err
	}
	if !cs.Wide() && isUTF8(ctx, it.OnDisk) {
		return format.IsUTF8(cs.Snowflake)
	}
	c, err := open(it.OnDisk)
	if err != nil {
		return err
	}
	defer c.close()
	r, w := bufio.NewReader(cs.Encoding.NewDecoder().Reader(source.Cancellable(ctx, c))), bufio.NewWriter(out)
	for line := int64(1); ; {
		switch char, _, err := r.ReadRune(); {
		case errors.Is(err, io.EOF):
			return w.Flush()
		case err != nil:
			return readFault(err)
		case char == utf8.RuneError: // What the decoder puts for bytes that it cannot read.
			return format.BadBytes(line, cs.Snowflake)
		default:
			if _, _ = w.WriteRune(char); char == '\n' {
				line++
			}
		}
	}
}

// isUTF8 reports whether a file is valid UTF-8 to its end, and more than ASCII.
func isUTF8(ctx context.Context, path string) bool {
	c, err := open(path)
	if err != nil {
		return false
	}
	defer c.close()
	for r, beyond := bufio.NewReader(source.Cancellable(ctx, c)), false; ; {
		char, size, err := r.ReadRune()
		if err != nil || char == utf8.RuneError && size == 1 {
			return beyond && errors.Is(err, io.EOF)
		}
		beyond = beyond || size > 1
	}
}
