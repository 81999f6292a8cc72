package project

import (
	"slices"

	"github.com/provedby/provedby/generator/read/claims"
	"github.com/provedby/provedby/generator/read/evidence"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// claimed is what the project's source files claim, and what stands in for those that it lacks.
type claimed struct {
	// source is nil in a copy of the inputs, and in a project with nothing under `comments`.
	source    *claims.Source
	codeLinks []trace.Claim
	// kept holds the claims of the tests whose source is absent, and keptNotRun such tests with no result.
	kept       map[claimKey][]trace.Claim
	keptNotRun []*trace.Test
	// claimDiags are the warnings of reading the source.
	claimDiags trace.Diagnostics
}

// claimKey names a result. A failure may have claims that are too much in doubt for a pass.
type claimKey struct {
	trace.Key
	failed bool
}

func claimKeyOf(t *trace.Test) claimKey { return claimKey{t.Key(), t.Status == trace.Fail} }

// readClaims reads the source files, and gives the stored tests the claims that they have today.
func (p *Project) readClaims() trace.Diagnostics {
	comments := p.Registry.Comments
	switch {
	case p.Options.Checkout != nil:
		p.takeClaims(p.Options.Checkout.Claims)
	case len(comments.Tests)+len(comments.Code) > 0:
		source, diags := claims.Read(p.FS, claims.Options{
			Registry: p.Registry, Declared: p.declared, Route: p.RouteFile, IsIgnored: p.isIgnored,
			IsElsewhere: func(name string) bool { return !p.deleted[name] && !p.has(name) },
		})
		p.source = source
		p.codeLinks = source.CodeLinks
		p.claimDiags = p.excusePast(diags, claims.CodeUnread)
		if len(comments.Tests) > 0 {
			p.keepStoredClaims()
		}
	}
	parallel.Light(len(p.Stored), func(i int) {
		t := p.Stored[i]
		today := p.claimsOf(t)
		if len(today)+len(t.Claims()) > 0 && !evidence.SameClaims(t.Claims(), today) {
			t = new(*t) // the record stays as it is stored
			p.Stored[i] = t
		}
		t.SetClaims(today)
	})
	return p.claimDiags
}

// keepStoredClaims keeps what the evidence says of the tests whose source is not in the project.
func (p *Project) keepStoredClaims() {
	absent := map[string]bool{"": !p.source.HasTests()}
	isAbsent := func(file string) bool {
		if _, asked := absent[file]; !asked {
			absent[file] = !p.source.HasFile(file) && !p.HasTestFile(file)
		}
		return absent[file]
	}
	p.kept = map[claimKey][]trace.Claim{}
	for _, t := range p.Stored {
		if len(t.Claims()) == 0 || !isAbsent(t.File) {
			continue
		}
		// A new failure of the test reaches all that it claimed. What a failure claimed may be in doubt.
		failure := claimKey{t.Key(), true}
		p.kept[failure] = slices.Concat(p.kept[failure], t.Claims())
		if t.Status != trace.Fail {
			p.kept[claimKeyOf(t)] = t.Claims()
		}
	}
	for _, t := range p.StoredNotRun() {
		if isAbsent(t.File) {
			p.keptNotRun = append(p.keptNotRun, t)
		}
	}
}

// StoredNotRun returns the tests that the evidence sets list as claimed and not run.
func (p *Project) StoredNotRun() []*trace.Test {
	var entries []evidence.NotRun
	for _, set := range p.Sets {
		entries = append(entries, set.NotRun...)
	}
	return evidence.NotRunTests(entries)
}

// claimsOf returns what the source claims for a result.
func (p *Project) claimsOf(t *trace.Test) []trace.Claim {
	if p.source == nil {
		return p.orKept(t, nil)
	}
	return p.orKept(t, p.source.ClaimsOf(t))
}

func (p *Project) orKept(t *trace.Test, inSource []trace.Claim) []trace.Claim {
	if len(inSource) > 0 || len(p.kept) == 0 {
		return inSource
	}
	return p.kept[claimKeyOf(t)]
}

// namedWithClaims is Declared.Named for a test that may not have its claims yet, as one from the service's store.
func (p *Project) namedWithClaims(t *trace.Test) []string {
	if t.Claims() != nil || p.source == nil {
		return p.declared.Named(t)
	}
	with := *t
	with.SetClaims(p.claimsOf(t))
	return p.declared.Named(&with)
}

// joinClaims returns the tests in their order, each with its claims, and after them
// the tests with claims that have no result. It changes none that it is given.
func (p *Project) joinClaims(tests []*trace.Test) ([]*trace.Test, trace.Diagnostics) {
	if p.source == nil && len(p.kept)+len(p.keptNotRun) == 0 {
		return tests, nil
	}
	joined := claims.Joined{Claims: make([][]trace.Claim, len(tests))}
	if p.source != nil {
		joined = p.source.Join(tests)
	}
	tests = slices.Clone(tests)
	listed := map[trace.Key]bool{}
	for i, t := range tests {
		if t.NotRun {
			listed[t.Key()] = true
		}
		today := p.orKept(t, joined.Claims[i])
		if !slices.Equal(t.Claims(), today) && !isClaimedNotRun(t) {
			tests[i] = new(*t)
			tests[i].SetClaims(today)
		}
	}
	for _, t := range slices.Concat(joined.NotRun, p.keptNotRun) {
		if !listed[t.Key()] {
			unseen := *t
			unseen.Modules = p.Route(t)
			tests = append(tests, &unseen)
		}
	}
	return tests, joined.Warnings
}

// isClaimedNotRun reports whether joinClaims has added a test, as it has where a project is traced again.
func isClaimedNotRun(t *trace.Test) bool {
	return t.NotRun && len(t.Claims()) > 0 && claims.IsSource(t.Origin)
}

// NotRunWith returns the tests with claims that some results leave without one, for the evidence to keep.
// Those that are only known from the evidence stay until there is source to take their place.
func (p *Project) NotRunWith(results []*trace.Test) (notRun []*trace.Test) {
	if p.source == nil {
		return nil
	}
	notRun = p.source.Join(results).NotRun
	if !p.source.HasTests() {
		notRun = evidence.NotRunTests(evidence.NotRunOf(p.keptNotRun))
	}
	for _, t := range notRun {
		t.Modules = p.Route(t)
	}
	return notRun
}
