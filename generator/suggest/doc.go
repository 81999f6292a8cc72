// Package suggest ranks a project's tests by how likely each is to prove a
// requirement. It compares words, and needs no model or service. A suggestion is
// for a person to confirm: nothing here changes a trace or a verdict.
package suggest
