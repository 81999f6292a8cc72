package trace

import "strings"

var identifierForm = strings.NewReplacer("-", "_", ".", "_", " ", "_")

// foldID writes an ID as an identifier would hold it.
func foldID(id string) string { return lowerASCII(identifierForm.Replace(id)) }

// identifier finds declared IDs in a name that the language kept from holding
// a dash, such as test_req_1_login, TestREQ_1_Login or testReq003.
func (s *scanner) identifier(name string) {
	// What follows a bracket is arguments, as in test_login[admin user].
	if i := strings.IndexAny(name, " [("); i >= 0 {
		if name[i] == ' ' {
			return
		}
		name = name[:i]
	}
	lower := lowerASCII(name)
	if !strings.Contains(name, "_") && !strings.Contains(lower, "test") {
		return
	}
	matched := 0
	for i := 0; i < len(name); i++ {
		if !startsWord(name, i) {
			continue
		}
		id, end := s.foldedAt(name, lower, i)
		isOwnWord := i == matched+1 || !afterCapitals(name, i)
		if end == 0 {
			end = s.slipAt(name, i, isOwnWord)
		} else if id != "" && isOwnWord {
			s.add(id)
		}
		if end > 0 {
			matched = end
			i = end - 1
		}
	}
}

// foldedAt returns the declared ID whose identifier form stands at i, and its end
// or 0. The ID is "" where two share that form.
func (s *scanner) foldedAt(name, lower string, i int) (id string, end int) {
	for _, n := range s.lengths {
		if i+n > len(name) || !endsWord(name, i+n) {
			continue
		}
		id, ok := s.folded()[lower[i:i+n]]
		// REQ-1 ends at its number, but SWREQ_TEMP may be the start of SWREQ_TEMP_HIGH.
		if ok && (!isUpper(name[i+n-1]) || isDigit(at(name, i+n-2)) || !beforeCapitals(name, i+n)) {
			return id, i + n
		}
	}
	return "", 0
}

// slipAt notes a token of a declared family at i, and returns its end or 0.
func (s *scanner) slipAt(name string, i int, isOwnWord bool) int {
	end := s.families.tokenEnd(name, i, endsWord)
	// A token with a dash is no identifier, and is read as text.
	if end == 0 || !isOwnWord || strings.ContainsAny(name[i:end], "-.") {
		return 0
	}
	s.slips = append(s.slips, s.families.respell(name[i:end]))
	return end
}

// isGoName reports whether a title is that of a Go test, with or without subtests.
func isGoName(title string) bool {
	isTest := strings.HasPrefix(title, "Test") || strings.HasPrefix(title, "Fuzz") ||
		strings.HasPrefix(title, "Example") || strings.HasPrefix(title, "Benchmark")
	return isTest && !strings.Contains(title, " ")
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

// beforeCapitals reports whether an underscore at i joins on a word in capitals, or a number.
func beforeCapitals(name string, i int) bool {
	next := at(name, i+1)
	return at(name, i) == '_' && (isDigit(next) || (isUpper(next) && !isLower(at(name, i+2))))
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
