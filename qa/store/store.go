// Package store keeps the QA service's runs, dispatches and search index in one
// SQLite file, which several processes may share. It decides nothing: what a
// result means for a verdict is up to package qa.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

// Store is an open database.
type Store struct {
	db      *sql.DB
	path    string
	version *sql.Stmt
	// writer lets this process's writes wait in turn. SQLite would have them poll for its lock.
	writer chan struct{}
	// appended is the number of the last batch that this Store appended. It is set just before the commit.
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
	// Failure text can hold secrets, and a file that SQLite creates can be read by everyone.
	f, err := os.OpenFile(s.path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_ = f.Close()
	}
	dsn := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(s.path), "/"),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(60000)&_pragma=synchronous(FULL)",
	}
	s.db, err = sql.Open("sqlite", dsn.String())
	if err != nil {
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

// Version has the numbers of the last batch and the last declaration.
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
