// Package signoff reads what people have signed:
//
//   - Reviews, from the reviews table and from text blocks. They count as tests of the tier text-review.
//   - Protocols, whose rows count as tests of the tier manual.
//   - Waivers, which let a gap pass the gate for a time.
//   - accepted.json, which logs the texts that each requirement was proved or accepted for.
//
// It writes no file.
package signoff
