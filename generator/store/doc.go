// Package store writes the files that a project commits (its evidence sets,
// extracts and coverage tables) and says when they are stale. Each writer holds
// the project's lock from reading to writing, and replaces files whole.
package store
