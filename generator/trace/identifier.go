package trace

import "strings"

var identifierForm = strings.NewReplacer("-", "_", ".", "_")

// identifier finds declared IDs in a name that the language kept from holding
// a dash, such as test_req_1_login or TestREQ_1_Login.
func (s *scanner) identifier(name string) {
	// What follows a bracket is arguments, as in test_login[admin user].
	if i := strings.IndexAny(name, " [("); i >= 0 {
		if name[i] == ' ' {
			return
		}
		name = name[:i]
	}
	if !strings.Contains(name, "_") {
		return
	}
	lower, folded, matched := lowerASCII(name), s.folded(), 0
	for i := 0; i < len(name); i++ {
		if !startsWord(name, i) {
			continue
		}
		for _, n := range s.lengths {
			if i+n > len(name) || !endsWord(name, i+n) {
				continue
			}
			if id, ok := folded[lower[i:i+n]]; ok {
				if id != "" && (i == matched+1 || !afterCapitals(name, i)) {
					s.add(id)
				}
				matched = i + n
				i = matched - 1
				break
			}
		}
	}
}

func startsWord(name string, i int) bool {
	before := at(name, i-1)
	return (!isLetter(before) && !isDigit(before) && before != '-' && before < 0x80) ||
		(isUpper(name[i]) && strings.HasSuffix(lowerASCII(name[max(0, i-4):i]), "test"))
}

func endsWord(name string, i int) bool {
	if isDigit(at(name, i-1)) && isUpper(at(name, i)) && isLower(at(name, i+1)) {
		return true // TestREQ_1Login
	}
	return endsWhole(name, i)
}

// afterCapitals reports whether capitals at i carry on a longer ID in capitals,
// as AUTH does in test_ADMIN_AUTH_LOGIN_001.
func afterCapitals(name string, i int) bool {
	return isUpper(name[i]) && !isLower(at(name, i+1)) && at(name, i-1) == '_' &&
		isUpper(at(name, i-2)) && isUpper(at(name, i-3)) && !strings.HasSuffix(name[:i], "TEST_")
}

// lowerASCII keeps every byte in its place, which strings.ToLower does not.
func lowerASCII(s string) string {
	b := []byte(s)
	for i, c := range b {
		if isUpper(c) {
			b[i] = c + 'a' - 'A'
		}
	}
	return string(b)
}
