package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/provedby/provedby/generator/trace"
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

// Definition is a test less its result. A test whose tags change gets another
// definition under the same ID.
type Definition struct {
	ID          string      `json:"id"`
	Tier        string      `json:"tier"`
	Title       string      `json:"title"`
	File        string      `json:"file,omitempty"`
	Project     string      `json:"project,omitempty"`
	Groups      []string    `json:"groups,omitempty"`
	Parts       []string    `json:"parts,omitempty"`
	Tags        []string    `json:"tags,omitempty"`
	IDs         []string    `json:"ids,omitempty"`
	Annotations [][2]string `json:"annotations,omitempty"`
	Outside     bool        `json:"outside,omitzero"`
}

// Define returns the definition of a test.
func Define(id string, t *trace.Test) Definition {
	d := Definition{
		ID: id, Tier: t.Tier, Title: t.Title, File: t.File, Project: t.Project,
		Groups: t.Groups, Parts: t.Parts, Tags: t.Tags, IDs: t.IDs, Outside: t.Outside,
	}
	for _, a := range t.Annotations {
		d.Annotations = append(d.Annotations, [2]string{a.Type, a.Value})
	}
	return d
}

// Test returns the test that is defined, with no result.
func (d *Definition) Test() trace.Test {
	t := trace.Test{
		Tier: d.Tier, Title: d.Title, File: d.File, Project: d.Project,
		Groups: d.Groups, Parts: d.Parts, Tags: d.Tags, IDs: d.IDs, Outside: d.Outside,
	}
	for _, a := range d.Annotations {
		t.Annotations = append(t.Annotations, trace.Annotation{Type: a[0], Value: a[1]})
	}
	return t
}

// Outcome is a status in one byte. The zero value is a test that was only listed.
type Outcome uint8

// Outcomes is how many values an Outcome has.
const Outcomes = 5

// outcomes is part of the stored format: add to its end, and never reorder it.
var outcomes = [Outcomes]trace.Status{"", trace.Pass, trace.Skip, trace.Flaky, trace.Fail}

// OutcomeOf returns the outcome of a status. A worse status has a greater one.
func OutcomeOf(status trace.Status) Outcome {
	return Outcome(max(0, slices.Index(outcomes[:], status)))
}

// Status is empty for a test that was only listed.
func (o Outcome) Status() trace.Status { return outcomes[o] }

// Result is how one test ended.
type Result struct {
	Definition uint32
	// Failure is the document of its failure text, or 0.
	Failure Document
	Millis  uint32
	Outcome Outcome
}

// Duration is how long the test took.
func (r Result) Duration() time.Duration { return time.Duration(r.Millis) * time.Millisecond }

// Millis is a duration as a Result holds it.
func Millis(d time.Duration) uint32 {
	return uint32(min(max(d.Round(time.Millisecond).Milliseconds(), 0), math.MaxUint32))
}

// ErrBehind says that another process has appended a batch since the last read.
var ErrBehind = errors.New("another process has stored a run")

// Append stores a batch with the texts of its failures, whole or not at all.
func Append[H any](ctx context.Context, s *Store, b *Batch[H], failures map[Document]string) error {
	header, errHeader := encode(b.Header)
	definitions, errDefinitions := encode(b.Definitions)
	texts, errTexts := encode(failures)
	if err := errors.Join(errHeader, errDefinitions, errTexts); err != nil {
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
		if _, err := tx.ExecContext(ctx, `INSERT OR IGNORE INTO failures SELECT CAST(key AS INTEGER), value FROM json_each(?)`, string(texts)); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?)`,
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
		if err := errors.Join(err, json.Unmarshal(header, &b.Header), json.Unmarshal(definitions, &b.Definitions)); err != nil {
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
	list, err := encode(documents)
	if err != nil {
		return nil, err
	}
	return texts, each(ctx, s.db, func(rows *sql.Rows) error {
		var document Document
		var text string
		err := rows.Scan(&document, &text)
		texts[document] = text
		return err
	}, `SELECT document, text FROM failures WHERE document IN (SELECT value FROM json_each(?))`, string(list))
}

// packResults writes each result as four unsigned varints: definition, failure,
// milliseconds and outcome. A million of them take 7 MB and read in
// milliseconds, where a million rows would take seconds.
func packResults(results []Result) []byte {
	data := make([]byte, 0, 8*len(results))
	for _, r := range results {
		for _, n := range [...]uint32{r.Definition, uint32(r.Failure), r.Millis, uint32(r.Outcome)} {
			data = binary.AppendUvarint(data, uint64(n))
		}
	}
	return data
}

func unpackResults(data []byte) ([]Result, error) {
	results := make([]Result, 0, len(data)/6)
	for len(data) > 0 {
		var fields [4]uint32
		for i := range fields {
			n, size := binary.Uvarint(data)
			if size <= 0 || n > math.MaxUint32 {
				return nil, errors.New("its results are cut off")
			}
			fields[i], data = uint32(n), data[size:]
		}
		if fields[3] >= uint32(len(outcomes)) {
			return nil, fmt.Errorf("a result has the unknown outcome %d", fields[3])
		}
		results = append(results, Result{fields[0], Document(fields[1]), fields[2], Outcome(fields[3])})
	}
	return results, nil
}
