package project

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/provedby/provedby/generator/registry"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// hashPrefix opens each SHA-256 that provedby writes.
const hashPrefix = "sha256:"

// Hash returns the SHA-256 of a regular file of the project.
func (p *Project) Hash(file string) (string, error) {
	info, err := fs.Stat(p.FS, file)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", &fs.PathError{Op: "read", Path: file, Err: errors.New("this is not a regular file")}
	}
	f, err := p.FS.Open(file)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	return hashPrefix + hex.EncodeToString(hash.Sum(nil)), errors.Join(err, f.Close())
}

// SameHash reports whether a stored SHA-256, in any spelling, is the one that Hash gave.
func SameHash(stored, hash string) bool {
	return hashPrefix+strings.TrimPrefix(strings.ToLower(stored), hashPrefix) == hash
}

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
			note(set.Tests[i].Chain)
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
	// Only a record holds a chain. A newer result of its test rests on it too, and
	// leaving the test out of a run mends nothing.
	var records []*trace.Test
	byRecord := map[*trace.Test][]string{}
	byID := map[string][]string{}
	for _, name := range p.setNames() {
		set := p.Sets[name]
		if set == nil {
			continue
		}
		bySet[name] = p.brokenFiles(set.Chain)
		for i := range set.Tests {
			files := p.brokenFiles(set.Tests[i].Chain)
			if files == nil {
				continue
			}
			record := p.StoredAs(set, i)
			if record == nil {
				record = &set.Tests[i]
			}
			if byRecord[record] == nil {
				records = append(records, record)
			}
			byRecord[record] = append(byRecord[record], files...)
			for _, id := range p.declared.Named(record) {
				byID[id] = append(byID[id], files...)
			}
		}
	}
	byTest := map[*trace.Test][]string{}
	matching := p.declared.Match(records, tests)
	matching.GuessRenames()
	for _, pair := range matching.Pairs {
		byTest[pair.Later] = byRecord[pair.Earlier]
	}
	return func(r *trace.Requirement, t *trace.Test) []string {
		files := slices.Concat(p.brokenFiles(t.Chain), byTest[t], byID[r.ID])
		for _, module := range r.Modules {
			files = append(files, bySet[module]...)
		}
		if len(t.Modules) == 0 {
			files = append(files, bySet[registry.SharedSet]...)
		}
		return files
	}
}
