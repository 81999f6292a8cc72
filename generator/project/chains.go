package project

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// Results is the results file of a chain, with the SHA-256 that the chain gives it, if any.
type Results struct {
	File string `json:"file"`
	Hash string `json:"hash"`
}

// resultsOf returns a chain's results file, and whether it names one.
func resultsOf(chain *trace.Chain) (Results, bool) {
	if chain == nil || chain.ResultsFile == nil || *chain.ResultsFile == "" {
		return Results{}, false
	}
	results := Results{File: path.Clean(strings.ReplaceAll(*chain.ResultsFile, `\`, "/"))}
	if chain.ResultsHash != nil {
		results.Hash = *chain.ResultsHash
	}
	return results, true
}

// checkChains holds each stored chain against its results file.
func (p *Project) checkChains() trace.Diagnostics {
	p.intact = map[Results]bool{}
	note := func(chain *trace.Chain) {
		if results, named := resultsOf(chain); named {
			p.intact[results] = false
		}
	}
	for _, set := range p.Sets {
		note(set.Chain)
		for i := range set.Tests {
			note(set.Tests[i].Chain())
		}
	}
	all := slices.Collect(maps.Keys(p.intact))
	intact := make([]bool, len(all))
	parallel.For(len(all), func(i int) { intact[i] = p.isIntact(all[i]) })
	for i, results := range all {
		p.intact[results] = intact[i]
	}
	return nil
}

func (p *Project) isIntact(results Results) bool {
	if p.Options.Checkout != nil {
		for _, known := range p.Options.Checkout.LeftOut {
			if known.Results == results {
				return known.Intact
			}
		}
	}
	hash, err := p.Hash(results.File)
	return err == nil && (results.Hash == "" || SameHash(results.Hash, hash))
}

// brokenFiles returns the results file of a chain if that is broken, and otherwise nothing.
func (p *Project) brokenFiles(chain *trace.Chain) []string {
	if results, named := resultsOf(chain); named && !p.intact[results] {
		return []string{results.File}
	}
	return nil
}

// brokenChains returns trace.Input.BrokenChains for some tests, or nil if no chain is broken.
func (p *Project) brokenChains(tests []*trace.Test) func(*trace.Requirement, *trace.Test) []string {
	if !slices.Contains(slices.Collect(maps.Values(p.intact)), false) {
		return nil
	}
	bySet := map[string][]string{}
	for name, set := range p.Sets {
		bySet[name] = p.brokenFiles(set.Chain)
	}
	// Only a record holds a chain. A newer result of its test rests on it too, and
	// leaving the test out of a run mends nothing.
	stored, byStored := p.brokenRecords()
	byID := map[string][]string{}
	for _, t := range stored {
		for _, id := range p.declared.Named(t) {
			byID[id] = append(byID[id], byStored[t]...)
		}
	}
	byTest := map[*trace.Test][]string{}
	matching := p.declared.Match(stored, tests)
	matching.GuessRenames()
	for _, pair := range matching.Pairs {
		byTest[pair.Later] = byStored[pair.Earlier]
	}
	return func(r *trace.Requirement, t *trace.Test) []string {
		files := slices.Concat(p.brokenFiles(t.Chain()), byTest[t], byID[r.ID])
		for _, module := range r.Modules {
			files = append(files, bySet[module]...)
		}
		if len(t.Modules) == 0 {
			files = append(files, bySet[registry.SharedSet]...)
		}
		return files
	}
}

// brokenRecords returns the stored tests of which a record holds a broken chain, and their results files.
func (p *Project) brokenRecords() (tests []*trace.Test, files map[*trace.Test][]string) {
	files = map[*trace.Test][]string{}
	for _, name := range slices.Sorted(maps.Keys(p.Sets)) {
		set := p.Sets[name]
		for i := range set.Tests {
			broken := p.brokenFiles(set.Tests[i].Chain())
			if broken == nil {
				continue
			}
			t := cmp.Or(p.StoredAs(set, i), &set.Tests[i])
			if files[t] == nil {
				tests = append(tests, t)
			}
			files[t] = append(files[t], broken...)
		}
	}
	return tests, files
}
