package policy

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// token matches a quoted text, a /pattern/, a name or number, an operator, or any other character.
var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`'(?:[^']|'')*'|"[^"\\]*"|/[^/\\]*/|[\w][\w.-]*|&&|\|\||[=!<>]=|\S`)
})

// evaluate works out an expression of either provider. lookup gives the value
// of a name. With foldCase, as on GitHub, letter case does not count in text.
// Whatever it cannot read is unknown.
func evaluate(expression string, foldCase bool, lookup func(name string) value) value {
	e := evaluator{tokens: token().FindAllString(expression, -1), foldCase: foldCase, lookup: lookup}
	v := e.either()
	if e.failed || len(e.tokens) > 0 {
		return unknown
	}
	return v
}

// evaluator parses by recursive descent: either, both, comparison and operand bind ever more tightly.
type evaluator struct {
	tokens   []string
	foldCase bool
	lookup   func(string) value
	depth    int
	// failed says that the expression is not well formed, or is too deep.
	failed bool
}

// take consumes and returns the next token if it is one of these.
func (e *evaluator) take(options ...string) string {
	if len(e.tokens) == 0 || !slices.Contains(options, e.tokens[0]) {
		return ""
	}
	next := e.tokens[0]
	e.tokens = e.tokens[1:]
	return next
}

func (e *evaluator) expect(closer string) {
	if e.take(closer) == "" {
		e.failed = true
	}
}

func (e *evaluator) either() value {
	v := e.both()
	for e.take("||", "or") != "" {
		v = or(v, e.both())
	}
	return v
}

func (e *evaluator) both() value {
	v := e.comparison()
	for e.take("&&", "and") != "" {
		v = and(v, e.comparison())
	}
	return v
}

func (e *evaluator) comparison() value {
	a := e.operand()
	switch e.take("==", "!=", "<", "<=", ">", ">=", "starts-with", "matches") {
	case "":
		return a
	case "==":
		return equal(a, e.operand())
	case "!=":
		return not(equal(a, e.operand()))
	case "starts-with":
		return call("startswith", a, e.operand())
	case "matches":
		return matchesWhole(a, e.operand())
	default:
		e.operand()
		return unknown
	}
}

func (e *evaluator) operand() value {
	e.depth++
	defer func() { e.depth-- }()
	if e.failed || len(e.tokens) == 0 || e.depth > maxDepth {
		e.failed = true
		return unknown
	}
	v := e.primary(e.take(e.tokens[0]))
	if text, ok := v.(string); ok && e.foldCase {
		return strings.ToLower(text)
	}
	return v
}

func (e *evaluator) primary(word string) value {
	switch first := word[0]; {
	case word == "!" || word == "not":
		return not(e.operand())
	case word == "(":
		defer e.expect(")")
		return e.either()
	case word == "true" || word == "false":
		return word == "true"
	case len(word) > 1 && first == '\'':
		return strings.ReplaceAll(word[1:len(word)-1], "''", "'")
	case len(word) > 1 && (first == '"' || first == '/'):
		return word[1 : len(word)-1]
	case first >= '0' && first <= '9':
		if number, err := strconv.ParseFloat(word, 64); err == nil {
			return number
		}
		return unknown
	case e.take("(") != "":
		return call(strings.ToLower(word), e.arguments()...)
	case e.take("[") != "":
		key, _ := e.either().(string)
		e.expect("]")
		return e.lookup(word + "." + key)
	default:
		return e.lookup(word)
	}
}

// arguments reads what follows the opening bracket of a call.
func (e *evaluator) arguments() []value {
	if e.take(")") != "" {
		return nil
	}
	args := []value{e.either()}
	for e.take(",") != "" {
		args = append(args, e.either())
	}
	e.expect(")")
	return args
}
