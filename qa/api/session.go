package api

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/provedby/provedby/qa"
)

const sessionAge = 30 * 24 * time.Hour

// SignIn gives the browser a session cookie, if the token is the right one. The
// cookie does not hold the token, and stops working when the token changes.
func (a Access) SignIn(w http.ResponseWriter, r *http.Request, s *qa.Service, token string) (bool, error) {
	if !a.isToken(strings.TrimSpace(token)) {
		return false, nil
	}
	session := rand.Text()
	now := time.Now()
	if err := s.Sessions().Start(r.Context(), a.keyOf(session), now, now.Add(sessionAge)); err != nil {
		return false, err
	}
	setCookie(w, r, session, int(sessionAge.Seconds()))
	return true, nil
}

// SignOut ends the browser's session, for any copy of its cookie too.
func (a Access) SignOut(w http.ResponseWriter, r *http.Request, s *qa.Service) error {
	for _, cookie := range r.CookiesNamed(cookieName(r)) {
		if err := s.Sessions().End(r.Context(), a.keyOf(cookie.Value)); err != nil {
			return err
		}
	}
	setCookie(w, r, "", -1)
	return nil
}

func (a Access) hasSession(r *http.Request, s *qa.Service) bool {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return false
	}
	has, err := s.Sessions().Has(r.Context(), a.keyOf(cookie.Value), time.Now())
	return has && err == nil
}

// keyOf returns what the database knows a session by.
func (a Access) keyOf(session string) string { return a.sign("session " + session) }

// cookieName differs by the port, since a browser sends a host's cookies to all of its ports.
func cookieName(r *http.Request) string {
	return fmt.Sprintf("provedby_session_%.4x", sha256.Sum256([]byte(strings.ToLower(r.Host))))
}

func setCookie(w http.ResponseWriter, r *http.Request, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		// A cookie that was always Secure would lock out plain HTTP.
		Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	})
}
