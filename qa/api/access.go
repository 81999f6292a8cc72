package api

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/provedby/provedby/internal/loopback"
)

// The dashboard's paths that need no token. It must serve its sign-in page at
// SignInPath, which gets the page that was asked for as "next".
const (
	SignInPath   = "/sign-in"
	StaticPrefix = "/static/"
)

const (
	cookieName = "provedby_session"
	sessionAge = 30 * 24 * time.Hour
)

// Access says who may use the service. The zero value lets in the programs of
// this machine, and no web page but the service's own.
type Access struct {
	// Token, if set, is asked for on every route but health.
	Token string
	// AnyHost is for a service that listens beyond loopback, with a Token.
	AnyHost bool
}

// SignIn gives the browser a session cookie, if the token is the right one. The
// cookie does not hold the token, and stops working when the token changes.
func (a Access) SignIn(w http.ResponseWriter, r *http.Request, token string) bool {
	if !a.isToken(strings.TrimSpace(token)) {
		return false
	}
	expires := strconv.FormatInt(time.Now().Add(sessionAge).Unix(), 10)
	setSession(w, r, a.session(expires), int(sessionAge.Seconds()))
	return true
}

// SignOut takes the session cookie from the browser.
func (Access) SignOut(w http.ResponseWriter, r *http.Request) { setSession(w, r, "", -1) }

func setSession(w http.ResponseWriter, r *http.Request, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		// A cookie that was always Secure would lock out plain HTTP.
		Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	})
}

// session is the value of a cookie: when it expires, and a signature of that.
func (a Access) session(expires string) string { return expires + "." + a.sign("session "+expires) }

func (a Access) sign(text string) string {
	mac := hmac.New(sha256.New, []byte(a.Token))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// isToken compares signatures, so that the time that it takes does not tell the token's length.
func (a Access) isToken(token string) bool {
	return hmac.Equal([]byte(a.sign(token)), []byte(a.sign(a.Token)))
}

// admits reports whether a request has the token, or a session that has not expired.
func (a Access) admits(r *http.Request) bool {
	if a.Token == "" {
		return true
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return a.isToken(strings.TrimSpace(token))
	}
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return false
	}
	expires, _, _ := strings.Cut(cookie.Value, ".")
	until, err := strconv.ParseInt(expires, 10, 64)
	return err == nil && time.Now().Unix() < until && hmac.Equal([]byte(cookie.Value), []byte(a.session(expires)))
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
func (a Access) guard(next http.Handler) http.Handler {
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
		case path == "/v1/health" || path == SignInPath || isStatic || a.admits(r):
			next.ServeHTTP(w, r)
		case isPage && strings.Contains(r.Header.Get("Accept"), "text/html"):
			http.Redirect(w, r, SignInPath+"?next="+url.QueryEscape(pageOf(r)), http.StatusSeeOther)
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			fail(w, http.StatusUnauthorized, "send the service's PROVEDBY_TOKEN as `Authorization: Bearer TOKEN`")
		}
	})
}
