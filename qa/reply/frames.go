package reply

import (
	"regexp"
	"strings"
	"sync"
)

// libraryFrames match a stack frame in a runner, a dependency or the standard library.
var libraryFrames = sync.OnceValue(func() *regexp.Regexp {
	javaPackages := `(java|javax|jdk|sun|kotlin|junit|org\.(junit|testng|gradle|apache\.maven|opentest4j|assertj))`
	return regexp.MustCompile(`(?m)` + strings.Join([]string{
		// JavaScript, as Node and Vitest write it
		`^[ \t]*(at|❯) .*(node_modules[/\\]|\bnode:|\(<anonymous>\)).*\n?`,
		// Java and .NET
		`^[ \t]*at (\S+/)?(` + javaPackages + `|System|NUnit|Xunit)\..*\n?`,
		// Python, with the lines of source below the frame, as it and pytest write it
		`^  File "(<frozen |.*(site-packages|dist-packages|[/\\]lib[/\\]python)).*\n?(    .*\n)*`,
		`^\S*(site-packages|dist-packages|[/\\]lib[/\\]python)\S*:\d+: in .*\n?(    .*\n)*`,
		// Go, with the function above the frame
		`^.*\n[ \t]+\S*(/pkg/mod/|/src/(runtime|testing|reflect)/)\S*\.(go|s):\d+.*\n?`,
	}, "|"))
})

// WithoutLibraryFrames drops from a failure's text the stack frames that are not the project's own.
func WithoutLibraryFrames(failure string) string {
	own := libraryFrames().ReplaceAllString(failure, "")
	return strings.TrimRight(own, "\n")
}
