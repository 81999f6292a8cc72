package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
)

// Batch is what one ingest adds to a run. H is the caller's type for all that
// describes the run, and is stored as JSON.
type Batch[H any] struct {
	// Seq numbers the batches from 1, with no gaps.
	Seq int64
	Run string
	// Digest tells this batch from the run's others.
	Digest string
	Header H
	// Definitions are numbered on from those of the batches before.
	Definitions []Definition
	Results     []Result
}

// ErrBehind says that another process has appended a batch since the last read.
var ErrBehind = errors.New("another process has stored a run")

// Append stores a batch with the texts of its failures, whole or not at all.
func Append[H any](ctx context.Context, s *Store, b *Batch[H], failures map[Document]string) error {
	header, errHeader := encode(b.Header)
	definitions, errDefinitions := encode(b.Definitions)
	if err := errors.Join(errHeader, errDefinitions); err != nil {
		return err
	}
	err := s.write(ctx, func(tx *sql.Tx) error {
		var last int64
		if err := tx.QueryRowContext(ctx, `SELECT coalesce(max(seq), 0) FROM batches`).Scan(&last); err != nil {
			return err
		}
		if last != b.Seq-1 {
			return ErrBehind
		}
		s.appended.Store(b.Seq)
		_, err := tx.ExecContext(ctx,
			`INSERT OR IGNORE INTO failures SELECT CAST(key AS INTEGER), value FROM json_each(?)`, jsonText(failures))
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?)`,
			b.Seq, b.Run, b.Digest, header, definitions, packResults(b.Results))
		return err
	})
	if err != nil {
		s.appended.Store(0)
	}
	return err
}

// Since calls use on each batch after seq, in order.
func Since[H any](ctx context.Context, s *Store, seq int64, use func(*Batch[H])) error {
	return each(ctx, s.db, func(rows *sql.Rows) error {
		var b Batch[H]
		var header, definitions, results sql.RawBytes
		err := rows.Scan(&b.Seq, &b.Run, &b.Digest, &header, &definitions, &results)
		if err != nil {
			return err
		}
		b.Results, err = unpackResults(results)
		// With room for all, the list is not copied as it grows.
		b.Definitions = make([]Definition, 0, bytes.Count(definitions, []byte(`{"id":`)))
		err = errors.Join(err, json.Unmarshal(header, &b.Header), json.Unmarshal(definitions, &b.Definitions))
		if err != nil {
			return fmt.Errorf("the stored run %s is damaged; restore %s from a backup: %w", b.Run, s.path, err)
		}
		use(&b)
		return nil
	}, `SELECT seq, run, digest, header, definitions, results FROM batches WHERE seq > ? ORDER BY seq`, seq)
}

// Failures returns the failure texts that have these document numbers.
func (s *Store) Failures(ctx context.Context, documents []Document) (map[Document]string, error) {
	texts := map[Document]string{}
	if !slices.ContainsFunc(documents, func(d Document) bool { return d != 0 }) {
		return texts, nil
	}
	return texts, each(ctx, s.db, func(rows *sql.Rows) error {
		var document Document
		var text string
		err := rows.Scan(&document, &text)
		texts[document] = text
		return err
	}, `SELECT document, text FROM failures WHERE document IN (SELECT value FROM json_each(?))`, jsonText(documents))
}
