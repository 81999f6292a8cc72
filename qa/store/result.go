package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/provedby/provedby/generator/trace"
)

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
			fields[i] = uint32(n)
			data = data[size:]
		}
		if fields[3] >= Outcomes {
			return nil, fmt.Errorf("a result has the unknown outcome %d", fields[3])
		}
		results = append(results, Result{
			Definition: fields[0], Failure: Document(fields[1]), Millis: fields[2], Outcome: Outcome(fields[3]),
		})
	}
	return results, nil
}
