package policy

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

// value is a string, a bool, a float64, a []string, or a guess.
type value any

// guess is a value of which at most the truth is known.
type guess int

const (
	unknown guess = iota
	truthy
	falsy
)

// truth never says falsy of what may be true, nor truthy of what may be false.
func truth(v value) guess {
	switch v := v.(type) {
	case guess:
		return v
	case bool:
		if v {
			return truthy
		}
		return falsy
	case string:
		// The providers do not agree on these, nor always with themselves.
		if !slices.Contains([]string{"", "false", "null", "0", "no", "off"}, strings.ToLower(v)) {
			return truthy
		}
	}
	return unknown
}

func not(v value) value {
	if t := truth(v); t != unknown {
		return t == falsy
	}
	return unknown
}

// connect is "and" if decider is falsy, and "or" if it is truthy. Both give
// one of their operands.
func connect(decider guess, a, b value) value {
	switch {
	case truth(a) == decider:
		return a
	case truth(a) != unknown:
		return b
	case truth(b) == decider:
		return decider
	default:
		return unknown
	}
}

// equal is unknown across types, which each provider converts in its own way.
func equal(a, b value) value {
	switch a := a.(type) {
	case string:
		return equalAs(a, b)
	case bool:
		return equalAs(a, b)
	case float64:
		return equalAs(a, b)
	default:
		return unknown
	}
}

func equalAs[T comparable](a T, b value) value {
	if b, ok := b.(T); ok {
		return a == b
	}
	return unknown
}

// matchesWhole applies a Java pattern as CircleCI does, where Go reads it alike.
func matchesWhole(text, pattern value) value {
	s, isText := text.(string)
	p, isPattern := pattern.(string)
	if !isText || !isPattern || strings.Contains(p, "&&") || strings.Contains(p, "[[") || strings.HasPrefix(p, "/") {
		return unknown
	}
	re, err := regexp.Compile(`^(?:` + p + `)$`)
	if err != nil {
		return unknown
	}
	return re.MatchString(s)
}

var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`'(?:[^']|'')*'|"[^"\\]*"|/[^/\\]*/|[\w][\w.-]*|&&|\|\||[=!<>]=|\S`)
})

// evaluate works out an expression of either provider. lookup gives the value
// of a name. With foldCase, as on GitHub, letter case does not count in text.
// Whatever it cannot read is unknown.
func evaluate(expression string, foldCase bool, lookup func(name string) value) value {
	e := evaluator{tokens: token().FindAllString(expression, -1), foldCase: foldCase, lookup: lookup}
	if v := e.either(); !e.lost && len(e.tokens) == 0 {
		return v
	}
	return unknown
}

type evaluator struct {
	tokens   []string
	foldCase bool
	lookup   func(string) value
	depth    int
	lost     bool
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

func (e *evaluator) expect(closer string) { e.lost = e.take(closer) == "" || e.lost }

func (e *evaluator) either() value {
	v := e.both()
	for e.take("||", "or") != "" {
		v = connect(truthy, v, e.both())
	}
	return v
}

func (e *evaluator) both() value {
	v := e.comparison()
	for e.take("&&", "and") != "" {
		v = connect(falsy, v, e.comparison())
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
		return call("startswith", []value{a, e.operand()})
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
	if e.lost = e.lost || len(e.tokens) == 0 || e.depth > maxDepth; e.lost {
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
		var args []value
		if e.take(")") == "" {
			for more := true; more; more = e.take(",") != "" {
				args = append(args, e.either())
			}
			e.expect(")")
		}
		return call(strings.ToLower(word), args)
	case e.take("[") != "":
		key, _ := e.either().(string)
		e.expect("]")
		return e.lookup(word + "." + key)
	default:
		return e.lookup(word)
	}
}

func call(name string, args []value) value {
	if name == "fromjson" && len(args) == 1 {
		var list []string
		if text, ok := args[0].(string); ok && strings.HasPrefix(text, "[") && !strings.Contains(text, `\`) && json.Unmarshal([]byte(text), &list) == nil {
			return list
		}
	}
	if len(args) != 2 {
		return unknown
	}
	part, ok := args[1].(string)
	if list, isList := args[0].([]string); ok && isList && name == "contains" {
		return slices.Contains(list, part)
	}
	test := map[string]func(string, string) bool{"contains": strings.Contains, "startswith": strings.HasPrefix, "endswith": strings.HasSuffix}[name]
	if text, isText := args[0].(string); ok && isText && test != nil {
		return test(text, part)
	}
	return unknown
}
