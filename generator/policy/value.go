package policy

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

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
		// Whether these are true depends on the provider, and on where they stand.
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

func and(a, b value) value { return connect(falsy, a, b) }

func or(a, b value) value { return connect(truthy, a, b) }

// connect joins two values of which either can decide the result, by having the truth decider.
// As in the providers' languages, the result is one of the two.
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
	switch a.(type) {
	case string, bool, float64:
		if reflect.TypeOf(a) == reflect.TypeOf(b) {
			return a == b
		}
	}
	return unknown
}

// matchesWhole applies a Java pattern as CircleCI does. A pattern that Go might read otherwise is unknown.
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

// textTests are the functions of two texts, by their names in lower case.
var textTests = map[string]func(text, part string) bool{
	"contains": strings.Contains, "startswith": strings.HasPrefix, "endswith": strings.HasSuffix,
}

// call applies one of the providers' functions.
func call(name string, args ...value) value {
	if name == "fromjson" && len(args) == 1 {
		return fromJSON(args[0])
	}
	if len(args) != 2 {
		return unknown
	}
	text, isText := args[0].(string)
	list, isList := args[0].([]string)
	part, known := args[1].(string)
	switch {
	case known && isList && name == "contains":
		return slices.Contains(list, part)
	case known && isText && textTests[name] != nil:
		return textTests[name](text, part)
	default:
		return unknown
	}
}

// fromJSON reads only a list of texts with no escapes, since an escape could hide a capital letter.
func fromJSON(v value) value {
	text, _ := v.(string)
	var list []string
	if !strings.HasPrefix(text, "[") || strings.Contains(text, `\`) || json.Unmarshal([]byte(text), &list) != nil {
		return unknown
	}
	return list
}
