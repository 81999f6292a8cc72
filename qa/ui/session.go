package ui

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/provedby/provedby/qa/api"
)

// signIn is open to all, so its page says nothing of the project or the runner.
func (d *dashboard) signIn(w http.ResponseWriter, r *http.Request) {
	next := ownPage(r.FormValue("next"))
	posted := r.Method == http.MethodPost
	if d.access.Token == "" || posted && d.access.SignIn(w, r, r.PostFormValue("token")) {
		http.Redirect(w, r, next, http.StatusSeeOther)
		return
	}
	p := &page{Project: "provedby"}
	p.show("sign-in.html", "Sign in", struct {
		Next  string
		Wrong bool
	}{next, posted})
	if posted {
		p.status = http.StatusForbidden
	}
	render(w, p)
}

func (d *dashboard) signOut(w http.ResponseWriter, r *http.Request) {
	d.access.SignOut(w, r)
	http.Redirect(w, r, api.SignInPath, http.StatusSeeOther)
}

// ownPage returns an address if it is a path on this host, and else the first
// tab. Browsers read a backslash as a slash.
func ownPage(next string) string {
	_, err := url.ParseRequestURI(next)
	if err != nil || next[0] != '/' || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return tabs[0].Path
	}
	return next
}
