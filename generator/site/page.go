package site

import (
	"crypto/sha256"
	"encoding/hex"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// page is a page that the theme renders from a view.
type page struct {
	layout, title string
	view          any
	// remake, if set, works out the view again, so that a large site need not keep it.
	remake func() any
	// document is the project's file whose text the page shows, if there is one.
	document string
	// rows is about how many rows it has, where those can be many.
	rows int
	// digest is that of all that is the page's own: its layout, its title and its view.
	digest string
}

// maxKeptRows is how many requirements and tests a site can have and keep the views of its plan.
// A larger one lets them go, and works each out again as its page is rendered.
const maxKeptRows = 50_000

// keepsViews is true of a site with one module too, since its only view is as large as all.
func (s *Site) keepsViews() bool {
	return len(s.p.Requirements)+len(s.p.Tests) <= maxKeptRows || len(s.live) == 1 || s.readsOtherViews()
}

// addPage adds a page, unless the site is planned already and a view is only being remade.
func (s *Site) addPage(name string, p page) {
	if s.isPlanned {
		return
	}
	if !s.isReport {
		p.digest = digestOf(p.layout, p.title, p.view)
	}
	if p.remake != nil && !s.keepsViews() {
		p.view = &lateView{remake: p.remake}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[name] = &p
}

// wholeView returns the page's view, though the site may not keep it.
func (p *page) wholeView() any {
	if p.isLate() {
		return p.remake()
	}
	return p.view
}

func (p *page) isLate() bool {
	_, isLate := p.view.(*lateView)
	return isLate
}

// lateView stands for a view that is held only while its page is rendered.
type lateView struct {
	remake func() any

	mu   sync.Mutex
	view any
}

// View is what the partial view.html calls.
func (late *lateView) View() any {
	late.mu.Lock()
	defer late.mu.Unlock()
	if late.view == nil {
		late.view = late.remake()
	}
	return late.view
}

// written lets go of a late view, once its page has been rendered.
func (p *page) written() {
	if late, isLate := p.view.(*lateView); isLate {
		late.mu.Lock()
		defer late.mu.Unlock()
		late.view = nil
	}
}

// digestOf returns the digest of some views, or other plain data. JSON holds all of a
// view, or --emit would not give the same pages.
func digestOf(values ...any) string {
	hash := sha256.New()
	// Plain data always encodes, and a hash takes all that is written.
	_ = json.MarshalWrite(hash, values,
		json.Deterministic(true), json.OmitZeroStructFields(true), jsontext.AllowInvalidUTF8(true))
	return hex.EncodeToString(hash.Sum(nil))
}
