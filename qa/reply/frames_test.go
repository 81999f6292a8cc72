package reply_test

import (
	"testing"

	"github.com/provedby/provedby/qa/reply"
)

func TestLibraryFramesAreDropped(t *testing.T) {
	t.Attr("requirement", "PB-MCP-013")
	for _, tt := range [][2]string{
		{
			"no\n at a (src/a.js:1:2)\n at b (/x/node_modules/v/r.js:3:4)\n at node:internal/x:1",
			"no\n at a (src/a.js:1:2)",
		},
		{
			"no\n\tat org.junit.Assert.fail(Assert.java:8)\n\tat shop.CartTest.adds(C.java:3)",
			"no\n\tat shop.CartTest.adds(C.java:3)",
		},
		{
			"  File \"/v/site-packages/p.py\", line 1, in f\n    g()\nValueError: no",
			"ValueError: no",
		},
		{
			"panic: no\ntesting.tRunner()\n\t/go/src/testing/testing.go:9 +0x1",
			"panic: no",
		},
		{
			"expected node_modules/a to exist",
			"expected node_modules/a to exist",
		},
	} {
		if got := reply.WithoutLibraryFrames(tt[0]); got != tt[1] {
			t.Errorf("got %q, want %q", got, tt[1])
		}
	}
}
