package claims

import (
	"strings"

	"github.com/provedby/provedby/generator/trace"
)

// dropDeadClaims takes from a note the claims that stand beside a statement, or above a
// case of a table, that is commented out. The rest of the test does not prove them.
func (f *finder) dropDeadClaims(n *note, firstLine int) {
	if len(n.claims) == 0 {
		return
	}
	lines := strings.Split(n.text, "\n")
	isDead := make([]bool, len(lines))
	// described is the first line that a case below may belong to.
	described := 0
	for i, line := range lines {
		code, _, hasComment := strings.Cut(line, " "+f.lineComment+" ")
		code = strings.TrimSpace(code)
		isDead[i] = hasComment && isStatement(code)
		switch {
		case code == "":
			described = i + 1
		case isCase(code) && f.declared.ClaimsIn(code, 0) == nil:
			for ; described < i; described++ {
				isDead[described] = true
			}
		}
	}
	var live, dead []trace.Claim
	for _, c := range n.claims {
		if isDead[c.Line-firstLine] {
			dead = append(dead, c)
		} else {
			live = append(live, c)
		}
	}
	if dead != nil {
		n.claims = live
		f.stray.add(&note{text: n.text, claims: dead})
	}
}

// isStatement tells code from a remark or a linter's directive, such as "noqa: E501".
func isStatement(text string) bool {
	opening, _, isCall := strings.Cut(text, "(")
	isCall = isCall && !strings.ContainsAny(opening, " :")
	return isCall || isCase(text) || strings.HasPrefix(text, "assert ") || strings.HasSuffix(text, ";")
}

// isCase reports whether a line is a row of a table of cases, such as {"empty", 0},.
func isCase(text string) bool {
	for _, brackets := range []string{"{},", "(),", "[],"} {
		if strings.HasPrefix(text, brackets[:1]) && strings.HasSuffix(text, brackets[1:]) {
			return true
		}
	}
	return false
}
