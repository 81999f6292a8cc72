package trace

import "slices"

// Acceptance is one entry of a Log: the Statement that a requirement had when its
// evidence was taken, or when a person accepted it.
type Acceptance struct {
	ID string `json:"id"`
	// Number is one more than the entries that the log had when this one was added.
	// Two branches can give the same number.
	Number int    `json:"number,omitzero"`
	Text   string `json:"text"`
	// By is empty in an entry that `evidence` added.
	By string `json:"by,omitempty"`
	// Date is the day on which By accepted, in UTC. Format 1 kept none.
	Date   string `json:"date,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Was is the text that By accepted a change from.
	Was string `json:"was,omitempty"`
	// Demand is what the Evidence Type asked for when By accepted. It is empty for any test.
	Demand string `json:"demand,omitempty"`
	// Children lists the IDs of the children that it had when By accepted.
	Children string `json:"children,omitempty"`
	// Gone records that By accepted the requirement's leaving the count.
	Gone bool `json:"gone,omitzero"`
	// Narrow marks an entry from format 1 or an old extract, whose Text holds only the
	// requirement's Text and steps. It says nothing of the rest of the statement.
	Narrow bool `json:"narrow,omitzero"`
}

// Current returns the part of a requirement's statement that the entry stands for, as it is now.
func (a *Acceptance) Current(r *Requirement) string {
	switch {
	case !a.Narrow:
		return r.Statement()
	case r.FormerSteps != nil:
		return r.Text + *r.FormerSteps
	}
	return r.Text + StepsText(r.Columns)
}

// Holds reports whether the requirement still says what was accepted.
func (a *Acceptance) Holds(r *Requirement) bool { return SameText(a.Text, a.Current(r)) }

// Same reports whether two entries are one. An entry stays the same one when it
// turns out to hold the whole statement, and is no longer Narrow.
func (a *Acceptance) Same(b Acceptance) bool {
	b.Narrow = a.Narrow
	return *a == b
}

// Log is all entries of one requirement or text block, in the order of their numbers.
type Log []Acceptance

// Latest returns the last entry, or nil for an empty log.
func (l Log) Latest() *Acceptance {
	if len(l) == 0 {
		return nil
	}
	return &l[len(l)-1]
}

// Next is the number of the entry that is added next.
func (l Log) Next() int {
	if len(l) == 0 {
		return 1
	}
	return max(len(l), l.Latest().Number) + 1
}

// InForce returns the entries that must hold. That is the latest, unless two
// branches both added to the log. Neither knew of the other, so all that they
// added is in force, until an entry is added that knows of both.
func (l Log) InForce() Log {
	for i, entry := range slices.Backward(l) {
		isLatest := i == len(l)-1
		knewAllBefore := entry.Number > i
		switch {
		case knewAllBefore && isLatest:
			return l[i:]
		case knewAllBefore && entry.Number < l[i+1].Number:
			return l[i+1:]
		}
	}
	return l
}

// Standing returns the entry that a requirement is judged by: one in force that
// does not hold, or else the latest. It is nil for an empty log.
func (l Log) Standing(r *Requirement) *Acceptance {
	inForce := l.InForce()
	for i := range len(inForce) - 1 {
		if !inForce[i].Holds(r) {
			return &inForce[i]
		}
	}
	return l.Latest()
}

// Accepted is what docs/accepted.json holds. NewAccepted fills it in.
type Accepted struct {
	// Requirements is the latest entry of each ID, and Blocks that of each file.
	Requirements map[string]Acceptance
	Blocks       map[string]BlockAcceptance
	// Logs is keyed by ID, and BlockLogs by file. In the entry of a text block,
	// ID is the file and Text is the digest.
	Logs, BlockLogs map[string]Log
}

// NewAccepted returns what the logs say. None of them may be empty.
func NewAccepted(logs, blockLogs map[string]Log) Accepted {
	all := Accepted{
		Requirements: make(map[string]Acceptance, len(logs)),
		Blocks:       make(map[string]BlockAcceptance, len(blockLogs)),
		Logs:         logs,
		BlockLogs:    blockLogs,
	}
	for id, log := range logs {
		all.Requirements[id] = *log.Latest()
	}
	for file, log := range blockLogs {
		block := log.Latest().Block()
		if slices.ContainsFunc(log.InForce(), func(entry Acceptance) bool { return entry.Text != block.Hash }) {
			block.Hash = "" // two branches disagree, and no wording has this digest
		}
		all.Blocks[file] = block
	}
	return all
}

// Log returns the log of an ID. Where a program filled in only Requirements, that
// entry is all of it.
func (a Accepted) Log(id string) Log {
	if log, ok := a.Logs[id]; ok {
		return log
	}
	if entry, ok := a.Requirements[id]; ok {
		return Log{entry}
	}
	return nil
}

// BlockAcceptance is the digest that a text block had when it was approved. Its
// other fields are those of an Acceptance.
type BlockAcceptance struct {
	File   string `json:"file"`
	Number int    `json:"number,omitzero"`
	Hash   string `json:"hash"`
	By     string `json:"by,omitempty"`
	Date   string `json:"date,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Block returns an entry of a text block's log under its own names.
func (a *Acceptance) Block() BlockAcceptance {
	return BlockAcceptance{File: a.ID, Number: a.Number, Hash: a.Text, By: a.By, Date: a.Date, Reason: a.Reason}
}

// Entry is the reverse of Acceptance.Block.
func (b *BlockAcceptance) Entry() Acceptance {
	return Acceptance{ID: b.File, Number: b.Number, Text: b.Hash, By: b.By, Date: b.Date, Reason: b.Reason}
}
