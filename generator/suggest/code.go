package suggest

import (
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/read/claims"
	"github.com/provedby/provedby/generator/trace"
)

// MaxCodeTests is the most tests that a project can have for their code to be read.
const MaxCodeTests = 10_000

// codeOf returns the code of each offer's test, or "" where that cannot be found.
func codeOf(p *project.Project, offers []offer, readsCode bool) []string {
	if !readsCode || len(offers) > MaxCodeTests {
		return make([]string, len(offers))
	}
	tests := make([]*trace.Test, len(offers))
	for i, o := range offers {
		tests[i] = o.Test
	}
	return claims.Code(p.FS, p.Declared, tests)
}
