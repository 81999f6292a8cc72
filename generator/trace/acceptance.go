package trace

// Acceptance is the Statement that a requirement had when its evidence was taken.
type Acceptance struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// By is empty in an entry that `evidence` added.
	By string `json:"by,omitempty"`
	// Was is the text that By accepted a change from.
	Was string `json:"was,omitempty"`
	// Gone records that By accepted the requirement's leaving the count.
	Gone bool `json:"gone,omitzero"`
	// Narrow marks an entry from format 1, whose Text holds only the requirement's
	// Text and steps. It says nothing of the rest of the statement.
	Narrow bool `json:"narrow,omitzero"`
}

// Current returns the part of a requirement's statement that the entry stands for, as it is now.
func (a *Acceptance) Current(r *Requirement) string {
	if a.Narrow {
		return r.withSteps(r.Text)
	}
	return r.Statement()
}

// Holds reports whether the requirement still says what was accepted.
func (a *Acceptance) Holds(r *Requirement) bool { return SameText(a.Text, a.Current(r)) }

// Accepted is what docs/accepted.json holds.
type Accepted struct {
	// Requirements is keyed by ID, and Blocks by file.
	Requirements map[string]Acceptance
	Blocks       map[string]BlockAcceptance
}

// BlockAcceptance is the digest that a text block had when it was approved.
type BlockAcceptance struct {
	File string `json:"file"`
	Hash string `json:"hash"`
	By   string `json:"by,omitempty"`
}
