package suggest

import (
	"math"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/provedby/provedby/generator/trace"
)

const (
	// MaxLimit is the most candidates that a requirement can have.
	MaxLimit = 50
	// poolSize is how many tests are looked at closely, or twice the limit if that is more.
	poolSize = 30
	// The budgets are how many postings one search may read, which bounds its time.
	offerBudget  = 30_000
	demandBudget = 2_000
)

// For returns the tests that are most likely to prove a requirement of the project, best first.
// It leaves out those that trace to it already, and those that have no word in common with it.
func (x *Index) For(r *trace.Requirement, limit int) []Candidate {
	number, known := x.demandOf[r]
	limit = min(limit, MaxLimit)
	if !known || limit <= 0 {
		return nil
	}
	q := x.newQuery(number)
	pool := x.amongOffers.find(search{
		vector: q.wide, module: home(r.Modules), budget: offerBudget, most: max(poolSize, 2*limit), favour: q.favour,
	})
	for i, h := range pool {
		o := &x.offers[h.text]
		pool[i].score = q.wide.dot(o.vector) * q.favour(h.text) * q.claim(h.text) * q.byLinks(o)
	}
	slices.SortFunc(pool, bestFirst)
	return q.candidates(pool, limit)
}

// Like returns the tests that read most like a text, such as a mistyped title. They list no Words.
func (x *Index) Like(text string, limit int) (found []Candidate) {
	terms := x.words.known(text)
	var hits []hit
	for i, o := range x.offers {
		if score := terms.dot(o.vector) + misspelling(text, o.title); score > 0 && o.whole == int32(i) {
			hits = append(hits, hit{int32(i), score})
		}
	}
	slices.SortFunc(hits, bestFirst)
	for _, h := range hits[:min(len(hits), limit)] {
		found = append(found, x.candidate(&x.offers[h.text], h.score, nil))
	}
	return found
}

// misspelling is above 0 where a few letters set a text apart from a title, and higher the fewer they are.
func misspelling(text, title string) float32 {
	const most = 3
	title = strings.TrimSuffix(title, " *")
	if max(len(text)-len(title), len(title)-len(text)) > most || len(text) > maxWord*most {
		return 0
	}
	return float32(max(0, min(most, len(text)/most)+1-levenshtein.ComputeDistance(text, title)))
}

// query is the search for one requirement's tests.
type query struct {
	*Index
	demand
	// wide is its vector with a share of its neighbours'.
	wide vector
	// linked holds its own tests, and places where those and its neighbours' stand.
	linked map[*trace.Test]bool
	places map[place]bool
	// tiers remembers which tiers it asks for.
	tiers map[string]bool
}

// place is a file, with the groups in it.
type place struct{ file, groups string }

func placeOf(t *trace.Test) place { return place{t.File, strings.Join(t.Groups, "\x00")} }

func (x *Index) newQuery(number int32) *query {
	q := &query{
		Index: x, demand: x.demands[number], wide: x.demands[number].vector,
		linked: map[*trace.Test]bool{}, places: map[place]bool{}, tiers: map[string]bool{},
	}
	for _, tr := range q.Traces {
		q.linked[tr.Test] = true
	}
	q.notePlaces(q.Requirement)
	for _, parent := range q.Parents {
		q.notePlaces(parent)
	}
	for _, h := range x.neighbours(number) {
		q.wide = q.wide.plus(h.score, x.demands[h.text].vector)
		q.notePlaces(x.demands[h.text].Requirement)
	}
	return q
}

func (q *query) notePlaces(r *trace.Requirement) {
	const most = 20
	for _, tr := range r.Traces[:min(len(r.Traces), most)] {
		q.places[placeOf(tr.Test)] = true
	}
}

// neighbours returns the requirements of a module that stand next to one, or read most like
// it, each with the share that it has in the search. They are often proved by the same tests.
func (x *Index) neighbours(number int32) []hit {
	const mostAlike = 3
	d := x.demands[number]
	own := x.amongDemands.modules[home(d.Modules)]
	isNeighbour := func(other int32) bool { return other != number && own.start <= other && other < own.end }
	found := x.amongDemands.find(search{
		vector: d.vector, module: home(d.Modules), budget: demandBudget, most: mostAlike,
		favour: func(other int32) float32 {
			if isNeighbour(other) {
				return alikeShare / mostAlike
			}
			return 0
		},
	})
	for _, other := range []int32{number - 1, number + 1} {
		if isNeighbour(other) {
			found = append(found, hit{other, adjacentShare / 2})
		}
	}
	return found
}

// favour says how well an offer's module and tier suit the requirement.
func (q *query) favour(number int32) float32 {
	t := q.offers[number].Test
	asked, known := q.tiers[t.Tier]
	if !known {
		asked = q.Demand.AsksFor(t.Tier)
		q.tiers[t.Tier] = asked
	}
	return q.suits(q.Requirement, t, asked)
}

func (x *Index) suits(r *trace.Requirement, t *trace.Test, isTierAsked bool) float32 {
	favour := float32(1)
	switch {
	case len(t.Modules) == 0 && x.hasOwnFiles[home(r.Modules)]:
		favour = sharedTest
	case !slices.ContainsFunc(r.Modules, t.In):
		favour = otherModule
	}
	if !isTierAsked {
		favour *= otherTier
	}
	return favour
}

// claim is 1 where no requirement fits an offer better than this one, and less where another does.
func (q *query) claim(number int32) float32 {
	own := q.vector.dot(q.offers[number].vector) * q.favour(number)
	if own == 0 {
		return 0
	}
	return float32(math.Pow(float64(own/max(own, q.bestFit(number))), rivalPower))
}

// bestFit returns how well an offer fits the requirement that it fits best.
func (x *Index) bestFit(number int32) (best float32) {
	if bits := x.bestFits[number].Load(); bits != 0 {
		return math.Float32frombits(bits)
	}
	o := &x.offers[number]
	favour := func(rival int32) float32 {
		r := x.demands[rival].Requirement
		return x.suits(r, o.Test, r.Demand.AsksFor(o.Tier))
	}
	q := search{vector: o.vector, module: home(o.Modules), budget: demandBudget, most: 1, favour: favour}
	for _, h := range x.amongDemands.find(q) {
		best = o.vector.dot(x.demands[h.text].vector) * favour(h.text)
	}
	x.bestFits[number].Store(math.Float32bits(best))
	return best
}

// byLinks says what the links that exist make of an offer.
func (q *query) byLinks(o *offer) float32 {
	factor := float32(1)
	if o.isTaken {
		factor = takenTest
	}
	if at := placeOf(o.Test); at != (place{}) && q.places[at] {
		factor *= linkedPlace
	}
	return factor
}
