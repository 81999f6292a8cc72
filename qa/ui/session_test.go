package ui_test

import (
	"net/url"
	"testing"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/internal/qatest"
)

func (s *shop) signIn(token string) { s.request("/sign-in", url.Values{"token": {token}}) }

func TestSigningOutEndsEveryCopyOfTheCookieAndNoOtherSession(t *testing.T) {
	t.Attr("requirement", "PB-UI-026")
	s := emptyShop(t, "open sesame")
	address := qatest.Must(url.Parse(s.url))
	s.signIn("open sesame")
	otherBrowser := s.client.Jar.Cookies(address)
	s.signIn("open sesame")
	copied := s.client.Jar.Cookies(address)
	s.request("/sign-out", url.Values{})

	s.client.Jar.SetCookies(address, copied)
	s.get("/suites").is("h1", "Sign in to provedby")
	s.client.Jar.SetCookies(address, otherBrowser)
	s.get("/suites").is("h1", "Suites")
}

func TestTwoServicesOnOneHostKeepTheirOwnSessions(t *testing.T) {
	t.Attr("requirement", "PB-UI-026")
	first := emptyShop(t, "one")
	second := (&shop{t: t}).serve(qa.Options{Dir: first.dir}, "two")
	second.client.Jar = first.client.Jar
	first.signIn("one")
	second.signIn("two")
	first.get("/suites").is("h1", "Suites")
	first.request("/sign-out", url.Values{})
	second.get("/suites").is("h1", "Suites")
}
