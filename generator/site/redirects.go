package site

import (
	"path"
	"strings"

	"github.com/provedby/provedby/generator/read/registry"
	"github.com/provedby/provedby/generator/site/linkcheck"
)

// redirectView is a page that only sends its reader on.
type redirectView struct{ URL string }

// placeRedirects lets documents link the old paths.
func (s *Site) placeRedirects() {
	for _, redirect := range s.p.Registry.Redirected() {
		s.expected[redirect.Path] = true
	}
}

// addRedirects adds a page at each old path. The link check finds one that leads nowhere.
func (s *Site) addRedirects(taken takenPaths) {
	var redirects []registry.Place
	for _, redirect := range s.p.Registry.Redirected() {
		if s.take(taken, redirect, "this redirect") {
			redirects = append(redirects, redirect)
		}
	}
	next := map[string]string{}
	for _, redirect := range redirects {
		address := redirect.Source
		if !linkcheck.IsExternal(address) {
			to := parseTarget(address)
			name := to.from(".")
			// A folder's page is named, so that the site works from disk too.
			if name == "." || strings.HasSuffix(to.file, "/") || taken[name+"/"] != "" {
				name = path.Join(name, homePage)
			}
			next[redirect.Path] = name
			address = urlOf(redirect.Path, name) + to.rest
		}
		s.addPage(redirect.Path, page{
			layout: "redirect", title: "Moved", view: redirectView{address}, document: s.p.Registry.File,
		})
	}
	for _, redirect := range redirects {
		s.checkChain(redirect, next)
	}
}

// maxHops is how many redirects may follow one another.
const maxHops = 10

// checkChain reports a redirect that does not come to an end. next has where each one leads.
func (s *Site) checkChain(redirect registry.Place, next map[string]string) {
	chain := []string{redirect.Path}
	for name := next[redirect.Path]; name != ""; name = next[name] {
		chain = append(chain, name)
		if name == redirect.Path || len(chain) > maxHops+1 {
			s.errorf("redirect", s.p.Registry.File, redirect.Line,
				"this redirect goes round, or on for over %d steps (%s); send it straight to a page",
				maxHops, strings.Join(chain, " > "))
			return
		}
	}
}
