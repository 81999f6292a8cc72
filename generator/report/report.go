// Package report reads what test runners write.
package report

import "github.com/provedby/provedby/generator/trace"

// Report is what one report file holds.
type Report struct {
	// Name is the file, as the user gave it.
	Name   string
	Format string
	// Tier is that of all of its tests.
	Tier  string
	Tests []trace.Test
	// Errors are the failures outside any test.
	Errors []Error
	// Environment holds the versions of tools, where the report gives them.
	Environment map[string]string
}

// Error is a load, build, hook or crash failure.
type Error struct {
	// File is the test file or the Go package's folder, or empty for the whole run.
	File    string `json:"file"`
	Message string `json:"message"`
}
