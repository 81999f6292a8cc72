package view

import (
	"time"

	"github.com/provedby/provedby/generator/trace"
)

// Waiver is a waiver, without the place where it is written.
type Waiver struct {
	ID      string `json:"id"`
	Reason  string `json:"reason"`
	Owner   string `json:"owner"`
	Expires string `json:"expires" format:"date" jsonschema:"The last day on which it holds, as YYYY-MM-DD."`
}

// WaiverOf returns the view of a waiver, or nil for none.
func WaiverOf(w *trace.Waiver) *Waiver {
	if w == nil {
		return nil
	}
	return &Waiver{ID: w.ID, Reason: w.Reason, Owner: w.Owner, Expires: w.Expires.Format(time.DateOnly)}
}

// Terms says the waiver in one line. It is empty for no waiver.
func (w *Waiver) Terms() string {
	if w == nil {
		return ""
	}
	return "until " + w.Expires + " by " + w.Owner + ": " + w.Reason
}

// Rewording is a statement before and after an edit. It is nil where there was no edit.
type Rewording struct{ before, after string }

// Words returns the edit as a word diff.
func (r *Rewording) Words() []trace.Words {
	if r == nil {
		return nil
	}
	return trace.WordDiff(r.before, r.after)
}

// Marked returns the edit as text, in git's marks.
func (r *Rewording) Marked() string {
	if r == nil {
		return ""
	}
	return trace.MarkedDiff(r.before, r.after)
}

func changeOf(r *trace.Requirement) *Rewording {
	if !r.Reworded() {
		return nil
	}
	return &Rewording{r.Accepted.Text, r.Accepted.Current(r)}
}

// Acceptance says who accepted a requirement's statement, and the edit that they
// accepted. It is empty where nobody did. In JSON, an entry of the log is a
// trace.Acceptance, as it is stored.
type Acceptance struct {
	By   string
	Edit *Rewording
}

// Signed returns the entries of a log that people added.
func Signed(log trace.Log) (signed trace.Log) {
	for _, entry := range log {
		if entry.By != "" {
			signed = append(signed, entry)
		}
	}
	return signed
}

func acceptanceOf(entry *trace.Acceptance) Acceptance {
	if entry == nil || entry.By == "" {
		return Acceptance{}
	}
	if entry.Was == "" {
		return Acceptance{By: entry.By}
	}
	return Acceptance{entry.By, &Rewording{entry.Was, entry.Text}}
}
