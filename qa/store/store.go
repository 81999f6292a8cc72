// Package store keeps the QA service's runs, dispatches and search index in one
// SQLite file, which several processes may share. It decides nothing: what a
// result means for a verdict is the business of package qa.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

//go:embed migrations/*.sql
var migrations embed.FS

// applicationID marks a file as provedby's. It spells "prvd".
const applicationID = 0x70727664

// ErrUnwritable says that the disk took no more. The write changed nothing.
var ErrUnwritable = errors.New("the database cannot be written; free some disk space, and send the request again")

// Store is an open database.
type Store struct {
	db      *sql.DB
	path    string
	version *sql.Stmt
	// writer queues this process's writes, which SQLite would make poll.
	writer chan struct{}
	// appended is the last batch of this Store's, from just before its commit.
	appended atomic.Int64
	index    index
}

// Open opens the database at path, creating it and its folder where needed,
// and brings its schema up to date.
func Open(ctx context.Context, path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	s := &Store{path: path, writer: make(chan struct{}, 1)}
	if err := s.open(ctx); err != nil {
		if s.db != nil {
			_ = s.db.Close()
		}
		return nil, fmt.Errorf("open the database %s: %w", path, err)
	}
	return s, nil
}

func (s *Store) open(ctx context.Context) error {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o777); err != nil {
		return err
	}
	// SQLite does not wait for another process that is turning WAL on.
	unlock, err := s.Lock(ctx, "open")
	if err != nil {
		return err
	}
	defer unlock()
	// Failure text can hold secrets, and SQLite would let everyone read it.
	if f, err := os.OpenFile(s.path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = f.Close()
	}
	dsn := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(s.path), "/"),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(60000)&_pragma=synchronous(FULL)"}
	if s.db, err = sql.Open("sqlite", dsn.String()); err != nil {
		return err
	}
	s.db.SetMaxOpenConns(32)
	s.db.SetMaxIdleConns(32)
	if err := s.migrate(ctx); err != nil {
		return err
	}
	s.version, err = s.db.PrepareContext(ctx,
		`SELECT coalesce((SELECT max(seq) FROM batches), 0), coalesce((SELECT max(revision) FROM declarations), 0)`)
	return err
}

func (s *Store) migrate(ctx context.Context) error {
	names, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	var application, applied, tables int
	if err := s.db.QueryRowContext(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &applied, &tables); err != nil {
		return fmt.Errorf("%w; name another file with --db", err)
	}
	if application != applicationID && tables > 0 {
		return errors.New("it belongs to another program; name another file with --db")
	}
	if applied > len(names) {
		return errors.New("a newer provedby wrote it; upgrade provedby, or name another file with --db")
	}
	if _, err := s.db.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	for n := applied; n < len(names); n++ {
		script, err := migrations.ReadFile(names[n])
		if err != nil {
			return err
		}
		if err := s.write(ctx, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, fmt.Sprintf("%s\nPRAGMA application_id = %d; PRAGMA user_version = %d", script, applicationID, n+1))
			return err
		}); err != nil {
			return fmt.Errorf("apply %s: %w", names[n], err)
		}
	}
	return nil
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.version.Close(), s.db.Close()) }

// Lock takes the named lock, which every user of this database shares, in this
// process or another. A process that dies gives it up.
func (s *Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	lock := flock.New(s.path + "-" + name + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, fmt.Errorf("take the %s lock: %w", name, err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// sideFile matches the endings of the files that lie beside a database.
var sideFile = regexp.MustCompile(`-(wal|shm|\w+\.lock)$`)

// Owns reports whether a file is a database that a Store has opened, or lies beside one for its use.
func Owns(file string) bool {
	_, err := os.Lstat(sideFile.ReplaceAllString(file, "") + "-open.lock")
	return err == nil
}

// Version says how far the database has come.
type Version struct {
	Batches, Declarations int64
	// Own says that the last batch was appended through this Store.
	Own bool
}

// Version is cheap enough to ask before every read.
func (s *Store) Version() (v Version, err error) {
	// With a context that can end, the driver starts a goroutine for the query.
	err = s.version.QueryRowContext(context.Background()).Scan(&v.Batches, &v.Declarations)
	v.Own = v.Batches == s.appended.Load()
	return v, err
}

// write runs change in one transaction, which is on the disk when it returns.
func (s *Store) write(ctx context.Context, change func(*sql.Tx) error) error {
	select {
	case s.writer <- struct{}{}:
		defer func() { <-s.writer }()
	case <-ctx.Done():
		return ctx.Err()
	}
	tx, err := s.db.BeginTx(ctx, nil)
	if err == nil {
		defer func() { _ = tx.Rollback() }() // does nothing after a commit
		if err = change(tx); err == nil {
			err = tx.Commit()
		}
	}
	if fault, ok := errors.AsType[*sqlite.Error](err); ok {
		if code := fault.Code() & 0xff; code == codes.SQLITE_FULL || code == codes.SQLITE_IOERR {
			return fmt.Errorf("%w (%w)", ErrUnwritable, err)
		}
	}
	return err
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// each calls scan on every row of a query.
func each(ctx context.Context, db querier, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
