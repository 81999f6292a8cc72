package view

import "github.com/provedby/provedby/generator/trace"

// CodeLink is a place in the product's code that claims a requirement.
type CodeLink struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func codeLinkOf(c *trace.Claim) CodeLink { return CodeLink{File: c.File, Line: c.Line} }

// String writes the file with its line.
func (l CodeLink) String() string { return Place(l.File, l.Line) }
