package job

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stagelift/stagelift/loader/internal/charset"
	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/ledger"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/upload"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// glance returns the given files of a listing, ready to be looked at as far as their first records.
func (e *Env) glance(li *source.Listing, files []source.File, records int) *Files {
	f := &Files{Env: e, Table: &ledger.Table{}, View: &ledger.View{Listing: li}, Choice: Choice{Chosen: slices.Clone(files)}}
	for i := range f.Chosen {
		if file := &f.Chosen[i]; li.Area == nil { // Hashing would read all of it.
			file.Tag = fmt.Sprint(file.Size, file.Modified.UnixNano(), records, li.Sheet)
		}
	}
	f.newSet(records)
	return f
}

// Glance makes a job of the first records of some files, for a preview.
func (e *Env) Glance(ctx context.Context, li *source.Listing, files []source.File, m model.Model, records int) (*Job, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	if err := e.SetZone(ctx, Zone(m), false); err != nil {
		return nil, err
	}
	li = &source.Listing{Root: li.Root, Area: li.Area, Sheet: m.Format.Sheet}
	f := e.glance(li, files, records)
	if err := f.inspect(ctx, m, nil); err != nil {
		return nil, err
	}
	if err := (&Job{Files: f, Model: m}).Unreadable(); err != nil && len(f.Set.Groups) == 0 {
		return nil, err
	}
	return f.complete(ctx, m, false)
}

// Lines returns the first lines of a file as they are.
func (e *Env) Lines(ctx context.Context, li *source.Listing, file source.File, f model.Format, count int) ([]string, error) {
	if li.Area != nil {
		f = li.Area.Format(f)
	}
	cs, err := charset.Lookup(f.Encoding)
	if err != nil {
		return nil, err
	}
	set := e.glance(li, []source.File{file}, count).Set
	it := set.Items[0]
	var head format.Head
	if li.Area == nil {
		head, err = upload.Head(it.OnDisk, count, cs.Wide())
	} else {
		var heads map[*inspect.Item]format.Head
		if heads, err = set.Heads(ctx, set.Items, cs, count); err == nil && it.Fault != nil {
			err = it.Fault
		}
		head = heads[it]
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	if kind := format.Binary(head.Data); kind != "" {
		return nil, &session.Error{What: fmt.Sprintf("%s is %s, which has no lines", file.Path, kind.Name()), Next: "look at its rows instead"}
	}
	text, _ := head.Text(cs)
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(text, "\ufffd")), "\n")
	if last := len(lines) - 1; lines[last] == "" || head.Cut && last > 0 {
		lines = lines[:last]
	}
	return lines[:min(len(lines), count)], nil
}
