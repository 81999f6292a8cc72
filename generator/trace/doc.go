// Package trace decides which requirements the tests prove.
//
// It holds the model, the ID rules and the verdicts. It opens no files and
// reads no clock, so equal inputs give equal verdicts, whichever command,
// page or API route asks.
package trace
