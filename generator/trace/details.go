package trace

// Details are the parts of a Test that most tests lack.
type Details struct {
	// Parts are the groups and the test's own title where Title joins several.
	// Only a fresh report knows them.
	Parts []string
	// Project is the Playwright project that ran it. Evidence stores none, since
	// it is written from whole runs.
	Project string
	Tags    []string
	// Annotations are annotations, properties and attributes. They can be
	// volatile, so only the IDs that they name are stored.
	Annotations []Annotation
	// Claims are what its source code names.
	Claims []Claim
	// Screenshots and Artifacts are file names in the evidence folder of a
	// module that holds the test.
	Screenshots []string
	Artifacts   []string
	// Failure can hold secrets, and is never stored with the evidence.
	Failure string
	Review  *Review
	Manual  *Manual
	Chain   *Chain
	// Other is the keys of a stored record that provedby does not know, as a JSON object.
	Other string
}

// OrNil returns the details for a Test, which is nil where there are none.
func (d Details) OrNil() *Details {
	lists := len(d.Parts) + len(d.Tags) + len(d.Annotations) + len(d.Claims) + len(d.Screenshots) + len(d.Artifacts)
	texts := len(d.Project) + len(d.Failure) + len(d.Other)
	if lists+texts == 0 && d.Review == nil && d.Manual == nil && d.Chain == nil {
		return nil
	}
	return new(d)
}

// noDetails is only ever read.
var noDetails Details

func (t *Test) details() *Details {
	if t.Details == nil {
		return &noDetails
	}
	return t.Details
}

// Parts returns that field of Details.
func (t *Test) Parts() []string { return t.details().Parts }

// Project returns that field of Details.
func (t *Test) Project() string { return t.details().Project }

// Tags returns that field of Details.
func (t *Test) Tags() []string { return t.details().Tags }

// Annotations returns that field of Details.
func (t *Test) Annotations() []Annotation { return t.details().Annotations }

// Claims returns that field of Details.
func (t *Test) Claims() []Claim { return t.details().Claims }

// Screenshots returns that field of Details.
func (t *Test) Screenshots() []string { return t.details().Screenshots }

// Artifacts returns that field of Details.
func (t *Test) Artifacts() []string { return t.details().Artifacts }

// Failure returns that field of Details.
func (t *Test) Failure() string { return t.details().Failure }

// Review returns that field of Details.
func (t *Test) Review() *Review { return t.details().Review }

// Manual returns that field of Details.
func (t *Test) Manual() *Manual { return t.details().Manual }

// Chain returns that field of Details.
func (t *Test) Chain() *Chain { return t.details().Chain }

// Other returns that field of Details.
func (t *Test) Other() string { return t.details().Other }

// SetParts sets that field of Details, for this test and no copy of it.
func (t *Test) SetParts(parts []string) {
	d := *t.details()
	d.Parts = parts
	t.Details = d.OrNil()
}

// SetProject sets that field of Details, for this test and no copy of it.
func (t *Test) SetProject(project string) {
	d := *t.details()
	d.Project = project
	t.Details = d.OrNil()
}

// SetTags sets that field of Details, for this test and no copy of it.
func (t *Test) SetTags(tags []string) {
	d := *t.details()
	d.Tags = tags
	t.Details = d.OrNil()
}

// SetAnnotations sets that field of Details, for this test and no copy of it.
func (t *Test) SetAnnotations(annotations []Annotation) {
	d := *t.details()
	d.Annotations = annotations
	t.Details = d.OrNil()
}

// SetClaims sets that field of Details, for this test and no copy of it.
func (t *Test) SetClaims(claims []Claim) {
	d := *t.details()
	d.Claims = claims
	t.Details = d.OrNil()
}

// SetScreenshots sets that field of Details, for this test and no copy of it.
func (t *Test) SetScreenshots(screenshots []string) {
	d := *t.details()
	d.Screenshots = screenshots
	t.Details = d.OrNil()
}

// SetArtifacts sets that field of Details, for this test and no copy of it.
func (t *Test) SetArtifacts(artifacts []string) {
	d := *t.details()
	d.Artifacts = artifacts
	t.Details = d.OrNil()
}

// SetFailure sets that field of Details, for this test and no copy of it.
func (t *Test) SetFailure(failure string) {
	d := *t.details()
	d.Failure = failure
	t.Details = d.OrNil()
}

// SetReview sets that field of Details, for this test and no copy of it.
func (t *Test) SetReview(review *Review) {
	d := *t.details()
	d.Review = review
	t.Details = d.OrNil()
}

// SetManual sets that field of Details, for this test and no copy of it.
func (t *Test) SetManual(manual *Manual) {
	d := *t.details()
	d.Manual = manual
	t.Details = d.OrNil()
}

// SetChain sets that field of Details, for this test and no copy of it.
func (t *Test) SetChain(chain *Chain) {
	d := *t.details()
	d.Chain = chain
	t.Details = d.OrNil()
}

// SetOther sets that field of Details, for this test and no copy of it.
func (t *Test) SetOther(other string) {
	d := *t.details()
	d.Other = other
	t.Details = d.OrNil()
}
