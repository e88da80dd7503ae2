package job

import (
	"cmp"
	"context"
	"errors"

	"github.com/stagelift/stagelift/loader/internal/charset"
	"github.com/stagelift/stagelift/loader/internal/cloud"
	"github.com/stagelift/stagelift/loader/internal/format"
	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/upload"
	"github.com/stagelift/stagelift/loader/internal/workspace"
	"github.com/stagelift/stagelift/loader/model"
	"github.com/stagelift/stagelift/session"
)

// upload takes the local files to a temporary stage; for a preview, only their start.
func (f *Files) upload(ctx context.Context, m model.Model, want inspect.Expect, p *progress.Progress) error {
	purpose := "load"
	if f.Set.Limit > 0 {
		purpose, m.TransferURL = "preview", ""
	}
	err := f.Do(ctx, p, "Create temporary stage", func(ctx context.Context, step *progress.Step) (err error) {
		if f.Set.Area, err = f.uploadArea(ctx, m); err != nil {
			return err
		}
		step.Say(f.Set.Area.Describe())
		f.Uploader, err = f.uploader(ctx, purpose, f.Set.Area, m)
		return err
	})
	if err != nil {
		return err
	}
	if f.Set.Limit == 0 {
		if err := f.Do(ctx, p, "Probe stage", func(ctx context.Context, _ *progress.Step) error { return f.Uploader.Probe(ctx) }); err != nil {
			return err
		}
	}
	return f.Do(ctx, p, "Upload", func(ctx context.Context, step *progress.Step) error {
		if err := f.shapeLocal(ctx, m, want); err != nil {
			return err
		}
		err := f.Uploader.Upload(ctx, inspect.Filter(f.Set.Items, (*inspect.Item).Readable), step)
		if err == nil { // The stage's credentials may have run out meanwhile; if they were renewed, this is a new stage.
			f.Set.Area, err = f.uploadArea(ctx, m)
		}
		return err
	})
}

// shapeLocal reads the heads from the disk, since a file must be understood before it can be split.
func (f *Files) shapeLocal(ctx context.Context, m model.Model, want inspect.Expect) error {
	if m.Format.Options != "" {
		f.Set.ShapeAsWritten(m, want.Kind)
		return nil
	}
	cs, err := charset.Lookup(m.Format.Encoding)
	if err != nil {
		return err
	}
	folder, err := f.Workspace.Folder()
	if err != nil {
		return err
	}
	// faultOr keeps a fault with its file, and passes other errors on.
	faultOr := func(it *inspect.Item, err error) error {
		if fault, ok := errors.AsType[*format.Fault](err); ok {
			it.Fault, err = fault, nil
		} else if err != nil && ctx.Err() == nil && session.Explain(err).Err == err { //nolint:errorlint // Asks whether err is explained already.
			err = &session.Error{What: "cannot read " + it.Path + ": " + err.Error(), Next: "check that you may read it, or leave it out with --pattern", Err: err}
		}
		return cmp.Or(ctx.Err(), err)
	}
	heads := map[*inspect.Item]format.Head{}
	for _, it := range f.Set.Items {
		heads[it], err = upload.Head(it.OnDisk, inspect.HeadLines(m.Format), cs.Wide())
		if err := faultOr(it, err); err != nil {
			return err
		}
	}
	inspect.Shape(f.Set.Items, heads, m.Format, want.Headers)
	for _, it := range inspect.Filter(f.Set.Items, (*inspect.Item).Readable) {
		err := upload.Convert(ctx, it, m.Format, want.Headers, folder)
		if err == nil && f.Set.Limit > 0 {
			err = upload.Shorten(ctx, it, f.Set.Limit, folder)
		}
		if err := faultOr(it, err); err != nil {
			return err
		}
	}
	f.Set.MarkStrays(want)
	return nil
}

// uploadArea returns the temporary stage through which Snowflake reads uploads.
func (e *Env) uploadArea(ctx context.Context, m model.Model) (*source.Area, error) {
	if err := e.TakeOver(ctx, m); err != nil {
		return nil, err
	}
	if m.TransferURL == "" {
		stage, err := e.Scratch.Stage(ctx, "")
		if err != nil {
			return nil, err
		}
		name, err := session.ParseName(stage)
		return source.Internal(name), err
	}
	url, err := source.FolderURL(m.TransferURL, "--transfer-url")
	if err != nil {
		return nil, err
	}
	return e.Finder().Over(ctx, url, m.Stage)
}

// uploader returns the uploader into an area for a purpose. Previews have their own, which a load's clean-up leaves alone.
func (e *Env) uploader(ctx context.Context, purpose string, area *source.Area, m model.Model) (*upload.Uploader, error) {
	folder, err := e.Workspace.Folder()
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	key := purpose + area.Root + area.Base
	if e.uploaders[key] != nil {
		return e.uploaders[key], nil
	}
	stage, _ := session.ParseName(area.Stage)
	var store upload.Store = upload.Internal{Session: e.Session, Stage: stage}
	if m.TransferURL != "" {
		bucket, err := cloud.Open(ctx, area.Root, m.Stage)
		if err != nil {
			return nil, err
		}
		store = upload.Transfer{Bucket: bucket, URL: area.Root + area.Base, Mask: e.Session.Mask}
	}
	u := upload.New(store, folder)
	u.ChunkSize = e.ChunkSize
	if m.TransferURL != "" {
		if err := e.Workspace.Note(e.target(), e.Session.Place().Session, workspace.Upload{Root: area.Root, Prefix: u.Prefix()}); err != nil {
			return nil, err
		}
	}
	if e.uploaders == nil {
		e.uploaders = map[string]*upload.Uploader{}
	}
	e.uploaders[key] = u
	return u, nil
}
