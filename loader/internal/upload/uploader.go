package upload

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/stagelift/stagelift/loader/internal/inspect"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/source"
	"github.com/stagelift/stagelift/loader/internal/words"
	"github.com/stagelift/stagelift/session"
)

// ID names one version of one file in its chunks' names, where a select list and COPY_HISTORY can find it.
func ID(location, tag string) string {
	return fmt.Sprintf("%.10x", sha256.Sum256([]byte(location+"\x00"+tag)))
}

// IDOf returns the ID in a chunk's name, or "".
func IDOf(name string) string {
	if parts := strings.Split(name, idMark); len(parts) >= 3 {
		return parts[len(parts)-2]
	}
	return ""
}

// IDSQL is the ID of the file that a row's chunk belongs to.
const IDSQL = "SPLIT_PART(METADATA$FILENAME, '" + idMark + "', -2)"

const idMark = "__"

// Uploader sends files under a prefix of its own, and remembers them so that none goes twice.
type Uploader struct {
	Store Store
	// ChunkSize, if set, replaces the size that is worked out from the file's.
	ChunkSize int64

	prefix, folder string

	used   atomic.Bool
	mu     sync.Mutex
	rounds int
	sent   map[string][]inspect.Part // By ID, encoding and shape.
}

// New returns an Uploader that works in the local folder.
func New(store Store, folder string) *Uploader {
	prefix := store.Base() + "stagelift_" + strings.ToLower(rand.Text()[:12]) + "/"
	return &Uploader{Store: store, prefix: prefix, folder: folder, sent: map[string][]inspect.Part{}}
}

// Prefix is where all of its uploads are.
func (u *Uploader) Prefix() string { return u.prefix }

// Probe sends one tiny file, so that a stage that cannot be written fails before any work is done.
func (u *Uploader) Probe(ctx context.Context) error {
	folder, err := os.MkdirTemp(u.folder, "probe")
	if err != nil {
		return diskError(err)
	}
	defer os.RemoveAll(folder)
	if err := os.WriteFile(filepath.Join(folder, "probe"), []byte("stagelift\n"), 0o600); err != nil {
		return diskError(err)
	}
	u.used.Store(true)
	return u.Store.Send(ctx, folder, []string{"probe"}, u.prefix)
}

// Upload gives each item its Parts, or its Fault if it turns out to be unreadable.
func (u *Uploader) Upload(ctx context.Context, items []*inspect.Item, step *progress.Step) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	key := func(it *inspect.Item) string { return it.ID + it.Recoded + it.Shape.Key() }
	missing := inspect.Filter(items, func(it *inspect.Item) bool {
		it.Parts = nil
		for _, p := range u.sent[key(it)] {
			p.Item = it
			it.Parts = append(it.Parts, &p)
		}
		return it.Parts == nil
	})
	if len(missing) == 0 {
		step.Say(words.Count(len(items), "file") + " uploaded before")
		return nil
	}
	folder, err := os.MkdirTemp(u.folder, "upload")
	if err != nil {
		return diskError(err)
	}
	defer os.RemoveAll(folder)
	u.rounds++
	u.used.Store(true)
	p := &pipeline{Uploader: u, dir: folder, items: missing, step: step}
	if err := p.run(ctx); err != nil {
		return err
	}
	for _, it := range inspect.Filter(missing, (*inspect.Item).Readable) {
		// Its tag was taken in an earlier pass, and must be the tag of what was sent.
		if err := source.Unchanged(it.File); err != nil {
			return err
		}
		for _, part := range it.Parts {
			u.sent[key(it)] = append(u.sent[key(it)], *part)
		}
	}
	return nil
}

// Remove deletes all its uploads.
func (u *Uploader) Remove(ctx context.Context) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	clear(u.sent)
	if !u.used.Load() {
		return nil
	}
	err := u.Store.Remove(ctx, u.prefix)
	u.used.Store(err != nil)
	return err
}

func diskError(err error) error {
	if _, ofDisk := errors.AsType[*os.PathError](err); !ofDisk {
		return err
	}
	return &session.Error{What: "cannot prepare the upload: " + err.Error(), Next: "free some disk space, or point STAGELIFT_HOME at a larger disk", Err: err}
}
