package run

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/stagelift/stagelift/loader/internal/job"
	"github.com/stagelift/stagelift/loader/internal/ledger"
	"github.com/stagelift/stagelift/loader/internal/progress"
	"github.com/stagelift/stagelift/loader/internal/workspace"
	"github.com/stagelift/stagelift/session"
)

// holder is a lock table's comment.
type holder struct {
	Run     string `json:"run"`
	Host    string `json:"host"`
	User    string `json:"user"`
	Session string `json:"session"`
	// Machine tells the home folder, in which a file lock shows whether the run is alive.
	Machine string `json:"machine"`
}

// lock keeps other runs out of a table. It is itself a table, since creating
// one is the only test-and-set that every colleague's Snowflake role shares.
type lock struct {
	env   *job.Env
	table session.Name
	run   string

	file     *flock.Flock
	lockNote string
	// locked is set if the lock table may be ours.
	locked bool
}

func (l *lock) holder() (holder, error) {
	machine, err := l.env.Workspace.Machine()
	host, _ := os.Hostname()
	place := l.env.Session.Place()
	return holder{Run: l.run, Host: host, User: place.User, Session: place.Session, Machine: machine}, err
}

func (l *lock) createSQL() (string, error) {
	h, err := l.holder()
	if err != nil {
		return "", err
	}
	note, err := json.Marshal(h)
	l.lockNote = string(note)
	return "CREATE TRANSIENT TABLE " + ledger.LockName(l.table).String() + " (LOCKED BOOLEAN) COMMENT = " + session.Literal(l.lockNote), err
}

func (l *lock) dropSQL() string { return "DROP TABLE IF EXISTS " + ledger.LockName(l.table).String() }

// takeFile keeps out the runs of this machine. While it is held, any lock table that names this machine is a dead run's.
func (l *lock) takeFile() error {
	folder := l.env.Journal.Folder(l.table.String())
	file := flock.New(filepath.Join(folder, "lock"), flock.SetPermissions(0o600))
	err := os.MkdirAll(folder, 0o700)
	free := false
	if err == nil {
		free, err = file.TryLock()
	}
	switch {
	case err != nil:
		return workspace.Unwritable(err)
	case !free:
		return &session.Error{What: l.table.String() + " is locked: another run on this machine is loading it", Next: "wait for it to end, and run the same command again"}
	}
	l.file = file
	return nil
}

// Alive reports whether a run on this machine is loading the table now.
func Alive(env *job.Env, table session.Name) bool {
	l := lock{env: env, table: table}
	if l.takeFile() != nil {
		return true
	}
	_ = l.file.Close()
	return false
}

// take returns a warning if the role may not create the lock.
func (l *lock) take(ctx context.Context, force bool) (warning string, err error) {
	create, err := l.createSQL()
	if err != nil {
		return "", err
	}
	for cleared := 0; ; cleared++ {
		l.locked = true
		err := l.env.Session.Exec(context.WithoutCancel(ctx), create)
		switch {
		case session.IsDenied(err):
			l.locked = false
			return fmt.Sprintf("the role may not create %s, so nothing keeps a colleague's load out of the table meanwhile", ledger.LockName(l.table)), nil
		case !session.IsTaken(err):
			return "", err
		}
		l.locked = false
		if err := l.clear(ctx, force && cleared == 0); err != nil {
			return "", err
		}
		if cleared == 2 {
			return "", &session.Error{What: l.table.String() + " is locked by one run after another", Next: "run the same command again later"}
		}
	}
}

// clear removes the lock of a dead run, with its open transaction and its staging table.
func (l *lock) clear(ctx context.Context, force bool) error {
	s := l.env.Session
	family, err := ledger.Show(ctx, s, l.table)
	if err != nil || !family.Table(l.table).Locked {
		return err
	}
	own, err := l.holder()
	if err != nil {
		return err
	}
	var other holder
	_ = json.Unmarshal([]byte(family.Table(l.table).LockNote), &other)
	if other.Machine != own.Machine && !force {
		since := family[ledger.LockName(l.table).Object].Created.UTC().Format(time.DateTime)
		return &session.Error{
			What: fmt.Sprintf("%s is locked by run %s of %s on %s, since %s UTC", l.table, other.Run, other.User, other.Host, since),
			Next: "wait for it to end; if you are sure that it is dead, pass --break-lock",
		}
	}
	if err := l.env.AbortSession(ctx, other.Session); err != nil {
		return err
	}
	if other.Run != "" {
		if err := s.Exec(ctx, "DROP TABLE IF EXISTS "+stagingName(l.table, other.Run).String()); err != nil {
			return err
		}
	}
	return s.Exec(ctx, l.dropSQL())
}

// release drops the lock table if it is still this run's.
func (l *lock) release(ctx context.Context) error {
	if !l.locked {
		return nil
	}
	family, err := ledger.Show(ctx, l.env.Session, l.table)
	if err == nil && family.Table(l.table).LockNote == l.lockNote {
		err = l.env.Session.Exec(ctx, l.dropSQL())
	}
	l.locked = err != nil
	return err
}

func (l *lock) closeFile() {
	if l.file != nil {
		_ = l.file.Close()
		l.file = nil
	}
}

func (p *Plan) addLock() {
	p.lock = lock{env: p.Job.Env, table: p.Job.Table.Name, run: p.id}
	create, _ := p.createSQL() // Taking the lock meets the same error.
	p.add(lockStep, func(ctx context.Context, step *progress.Step) error {
		if err := p.takeFile(); err != nil {
			return err
		}
		if err := p.Job.TakeOver(ctx, p.Job.Model); err != nil {
			return err
		}
		warning, err := p.take(ctx, p.Job.Model.BreakLock)
		if warning != "" {
			p.warn("%s", warning)
			step.Say("not allowed")
		}
		return err
	}, create)
}

// addLeftovers clears what a dead run left behind, although there is nothing to load.
func (p *Plan) addLeftovers() {
	p.lock = lock{env: p.Job.Env, table: p.Job.Table.Name, run: p.id}
	own, err := p.holder()
	var other holder
	_ = json.Unmarshal([]byte(p.Job.Table.LockNote), &other)
	if err != nil || other.Machine != own.Machine && !p.Job.Model.BreakLock || p.Job.Session.ReadOnly() {
		return
	}
	p.add("Clear leftovers", func(ctx context.Context, step *progress.Step) error {
		if p.takeFile() != nil {
			step.Say("their run is still alive")
			return nil
		}
		return p.clear(ctx, p.Job.Model.BreakLock)
	}, p.dropSQL())
}
