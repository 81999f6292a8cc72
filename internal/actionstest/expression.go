package actionstest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// scope has what expressions can name, by its whole path, such as "github.ref".
// Every value is text, and false is "".
type scope struct {
	t      testing.TB
	values map[string]string
	// failed says that an earlier step or a needed job has failed.
	failed bool
}

var (
	placeholder    = regexp.MustCompile(`(?s)\$\{\{(.*?)\}\}`)
	statusFunction = regexp.MustCompile(`\b(cancelled|always)\(\)`)
)

// expand replaces each ${{ }} in a text.
func (s *scope) expand(text string) string {
	return placeholder.ReplaceAllStringFunc(text, s.evaluate)
}

// holds reports whether a job or a step with this `if` runs.
func (s *scope) holds(condition string) bool {
	if s.failed && !statusFunction.MatchString(condition) {
		return false
	}
	return condition == "" || s.evaluate(condition) != ""
}

// evaluate reads an expression as one of Go, from which it differs only in its quotes.
func (s *scope) evaluate(expression string) string {
	source := placeholder.ReplaceAllString(expression, "$1")
	source = strings.NewReplacer("'", "`", "\n", " ").Replace(source)
	parsed, err := parser.ParseExpr(source)
	if err != nil {
		s.t.Fatalf("%s: %v", expression, err)
	}
	return s.valueOf(parsed)
}

func (s *scope) valueOf(expression ast.Expr) string {
	switch e := expression.(type) {
	case *ast.BasicLit:
		return strings.Trim(e.Value, "`")
	case *ast.Ident:
		return truth(e.Name == "true")
	case *ast.SelectorExpr:
		return s.values[types.ExprString(e)]
	case *ast.ParenExpr:
		return s.valueOf(e.X)
	case *ast.UnaryExpr:
		return truth(s.valueOf(e.X) == "")
	case *ast.BinaryExpr:
		return s.combine(s.valueOf(e.X), e.Op, s.valueOf(e.Y))
	case *ast.CallExpr:
		return s.call(types.ExprString(e.Fun), e.Args)
	}
	s.t.Fatalf("the stand-in cannot evaluate %s", types.ExprString(expression))
	return ""
}

func (s *scope) combine(left string, operator token.Token, right string) string {
	switch {
	case operator == token.EQL || operator == token.NEQ:
		return truth(strings.EqualFold(left, right) == (operator == token.EQL))
	case operator != token.LAND && operator != token.LOR:
		s.t.Fatalf("the stand-in has no operator %s", operator)
	case (left != "") == (operator == token.LOR):
		return left
	}
	return right
}

func (s *scope) call(name string, args []ast.Expr) string {
	switch name {
	case "cancelled", "always":
		return truth(name == "always")
	case "hashFiles":
		matches, err := filepath.Glob(filepath.Join(s.values["github.workspace"], s.valueOf(args[0])))
		must(s.t, err)
		return truth(len(matches) > 0)
	}
	s.t.Fatalf("the stand-in has no function %s", name)
	return ""
}

func truth(isTrue bool) string {
	if !isTrue {
		return ""
	}
	return strconv.FormatBool(true)
}
