package ui

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/provedby/provedby/qa/api"
)

// signIn is open to all, so its page says nothing of the project or the runner.
func (d *dashboard) signIn(w http.ResponseWriter, r *http.Request) {
	next := ownPage(r.FormValue("next"))
	posted := r.Method == http.MethodPost
	admitted := d.access.Token == ""
	var err error
	if posted && !admitted {
		admitted, err = d.access.SignIn(w, r, d.service, r.PostFormValue("token"))
	}
	if admitted {
		http.Redirect(w, r, next, http.StatusSeeOther)
		return
	}
	p := &page{Project: "provedby"}
	problem := ""
	if err != nil {
		problem = p.explain(err).Message
	} else if posted {
		problem = "That is not this service's token. Paste it again"
		p.status = http.StatusForbidden
	}
	p.show("sign-in.html", "Sign in", struct{ Next, Problem string }{next, problem})
	render(w, p)
}

func (d *dashboard) signOut(w http.ResponseWriter, r *http.Request) {
	if err := d.access.SignOut(w, r, d.service); err != nil {
		d.serve(func(context.Context, *page) error { return err })(w, r)
		return
	}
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
