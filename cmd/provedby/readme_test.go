package main

import "testing"

func TestTheReadmeExample(t *testing.T) {
	t.Attr("requirement", "PB-SITE-022")
	newWorkspace(t).follow(t, "README.md")
}
