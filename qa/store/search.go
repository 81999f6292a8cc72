package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bits-and-blooms/bitset"

	"github.com/provedby/provedby/internal/parallel"
)

// Document is the number of an indexed text, from 1.
type Document uint32

// How much of a text search can find.
const (
	// TextStart is for a test's title or failure, which may be huge.
	TextStart = 4 << 10
	WholeText = math.MaxInt
)

// maxCachedWords bounds the cache to about 16 MB for each 100,000 documents.
const maxCachedWords = 1024

// digestSize is how many bytes of a text's SHA-256 stand for it.
const digestSize = 8

// index is what this process knows of the documents.
type index struct {
	mu      sync.Mutex
	numbers map[uint64]Document // by digest
	last    atomic.Uint32

	wordsMu sync.Mutex
	words   map[string]*word
}

// word caches the documents that hold a word. Documents never change, so a
// later search asks only about those that were added since.
type word struct {
	sync.Mutex
	hits    *bitset.BitSet
	through Document
}

// Index returns the document numbers of n texts, and indexes up to most bytes of each
// that is new. It may ask for a text twice, and for several at once.
func (s *Store) Index(ctx context.Context, most, n int, text func(i int) string) ([]Document, error) {
	digests := make([]uint64, n)
	parallel.Light(n, func(i int) {
		sum := sha256.Sum256([]byte(text(i)))
		digests[i] = binary.LittleEndian.Uint64(sum[:])
	})
	x := &s.index
	x.mu.Lock()
	defer x.mu.Unlock()
	if err := x.catchUp(ctx, s.db); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(digests, func(d uint64) bool { return x.numbers[d] == 0 }) {
		start := func(i int) string {
			whole := text(i)
			return whole[:min(len(whole), most)]
		}
		if err := s.write(ctx, func(tx *sql.Tx) error { return x.add(ctx, tx, start, digests) }); err != nil {
			return nil, err
		}
		if err := x.catchUp(ctx, s.db); err != nil {
			return nil, err
		}
	}
	documents := make([]Document, n)
	for i, digest := range digests {
		documents[i] = x.numbers[digest]
	}
	return documents, nil
}

// catchUp reads the digests of the documents that any process has added since.
func (x *index) catchUp(ctx context.Context, db querier) error {
	return each(ctx, db, func(rows *sql.Rows) error {
		var next Document
		var digests sql.RawBytes
		if err := rows.Scan(&next, &digests); err != nil {
			return err
		}
		if x.numbers == nil {
			x.numbers = make(map[uint64]Document, len(digests)/digestSize)
		}
		for ; len(digests) >= digestSize; digests = digests[digestSize:] {
			x.numbers[binary.LittleEndian.Uint64(digests)] = next
			next++
		}
		x.last.Store(uint32(next - 1))
		return nil
	}, `SELECT first, digests FROM documents WHERE first > ? ORDER BY first`, x.last.Load())
}

// add stores the texts that the database lacks.
func (x *index) add(ctx context.Context, tx *sql.Tx, text func(int) string, digests []uint64) error {
	if err := x.catchUp(ctx, tx); err != nil {
		return err
	}
	var fresh []string
	var packed []byte
	added := map[uint64]bool{}
	for i, digest := range digests {
		if x.numbers[digest] == 0 && !added[digest] {
			added[digest] = true
			fresh = append(fresh, searchable(text(i)))
			packed = binary.LittleEndian.AppendUint64(packed, digest)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	first := x.last.Load() + 1
	_, err := tx.ExecContext(ctx,
		`INSERT INTO search (rowid, text) SELECT ? + key, value FROM json_each(?)`, first, jsonText(fresh))
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO documents VALUES (?, ?)`, first, packed)
	return err
}

// Find returns the documents that hold one of the words that Words returned.
// The caller must not change the set.
func (s *Store) Find(ctx context.Context, text string) (*bitset.BitSet, error) {
	w := s.index.word(text)
	w.Lock()
	defer w.Unlock()
	last := Document(s.index.last.Load())
	if w.through == last {
		return w.hits, nil
	}
	// One row for all hits costs a fraction of a row for each.
	var list sql.NullString
	err := s.db.QueryRowContext(ctx,
		`SELECT group_concat(rowid) FROM search WHERE search MATCH ? AND rowid BETWEEN ? AND ?`,
		phrase(text), w.through+1, last).Scan(&list)
	if err != nil {
		return nil, err
	}
	hits := bitset.New(uint(last) + 1)
	hits.InPlaceUnion(w.hits)
	for number := range strings.SplitSeq(list.String, ",") {
		if n, err := strconv.Atoi(number); err == nil {
			hits.Set(uint(n))
		}
	}
	w.hits = hits
	w.through = last
	return hits, nil
}

// word returns the cache's entry for a word, which it adds if there is none.
func (x *index) word(text string) *word {
	x.wordsMu.Lock()
	defer x.wordsMu.Unlock()
	if x.words[text] == nil {
		if x.words == nil || len(x.words) >= maxCachedWords {
			x.words = map[string]*word{}
		}
		x.words[text] = &word{hits: bitset.New(0)}
	}
	return x.words[text]
}
