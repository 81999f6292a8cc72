package api

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"

	"github.com/provedby/provedby/internal/loopback"
	"github.com/provedby/provedby/qa"
)

// The dashboard's paths that need no token. It must serve its sign-in page at
// SignInPath, which gets the page that was asked for as "next".
const (
	SignInPath   = "/sign-in"
	StaticPrefix = "/static/"
)

// Access says who may use the service. The zero value lets in the programs of
// this machine, and no web page but the service's own.
type Access struct {
	// Token, if set, is asked for on every route but health.
	Token string
	// AnyHost is for a service that listens beyond loopback, with a Token.
	AnyHost bool
}

func (a Access) sign(text string) string {
	mac := hmac.New(sha256.New, []byte(a.Token))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// isToken compares signatures, so that the time that it takes does not tell the token's length.
func (a Access) isToken(token string) bool {
	return hmac.Equal([]byte(a.sign(token)), []byte(a.sign(a.Token)))
}

// admits reports whether a request has the token, or a session.
func (a Access) admits(r *http.Request, s *qa.Service) bool {
	if a.Token == "" {
		return true
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return a.isToken(strings.TrimSpace(token))
	}
	return a.hasSession(r, s)
}

// foreignOrigin is stricter than http.CrossOriginProtection, which lets another
// site's script read by GET.
func foreignOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	from, err := url.Parse(origin)
	return origin != "" && (err != nil || !strings.EqualFold(from.Host, r.Host))
}

// pageOf is where a browser goes after it has signed in. A form is not sent
// again, so that is the page which held it.
func pageOf(r *http.Request) string {
	if r.Method == http.MethodGet {
		return r.URL.RequestURI()
	}
	from, err := url.Parse(r.Referer())
	if err == nil && from.Host == r.Host {
		return from.RequestURI()
	}
	return "/"
}

// guard passes on only the requests that the rules allow.
func (a Access) guard(s *qa.Service, next http.Handler) http.Handler {
	crossOrigin := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		path := r.URL.Path
		isStatic := strings.HasPrefix(path, StaticPrefix) && !strings.Contains(path, "..")
		isPage := path != "/mcp" && !strings.HasPrefix(path, "/v1/")
		switch {
		case (!a.AnyHost || a.Token == "") && !loopback.Is(r.Host):
			fail(w, http.StatusForbidden,
				"the service answers only to localhost; to reach it by another name, set PROVEDBY_TOKEN and --listen")
		case foreignOrigin(r) || crossOrigin.Check(r) != nil:
			fail(w, http.StatusForbidden, "the request comes from another site's page")
		case path == "/v1/health" || path == SignInPath || isStatic || a.admits(r, s):
			next.ServeHTTP(w, r)
		case isPage && strings.Contains(r.Header.Get("Accept"), "text/html"):
			http.Redirect(w, r, SignInPath+"?next="+url.QueryEscape(pageOf(r)), http.StatusSeeOther)
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			fail(w, http.StatusUnauthorized, "send the service's PROVEDBY_TOKEN as `Authorization: Bearer TOKEN`")
		}
	})
}
