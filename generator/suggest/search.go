package suggest

import (
	"cmp"
	"slices"
	"sort"
	"sync"
)

// searcher finds the texts that are most like a vector, without a pass over them all.
// Its texts are numbered so that those of one module follow each other.
type searcher struct {
	// postings lists, for each term, the texts that have it, in order.
	postings [][]posting
	modules  map[string]span
	sums     sync.Pool
}

type posting struct {
	text   int32
	weight float32
}

// span is the numbers from start up to, and without, end.
type span struct{ start, end int32 }

// hit is a text with its score.
type hit struct {
	text  int32
	score float32
}

func bestFirst(a, b hit) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.text, b.text))
}

// sums is the scratch space of one search.
type sums struct {
	of      []float32
	touched []int32
}

func newSearcher(terms, texts int) *searcher {
	s := &searcher{postings: make([][]posting, terms), modules: map[string]span{}}
	s.sums.New = func() any { return &sums{of: make([]float32, texts)} }
	return s
}

// add adds the next text, under those of its terms that keep accepts.
func (s *searcher) add(text int32, module string, v vector, keep func(term) bool) {
	own, known := s.modules[module]
	if !known {
		own.start = text
	}
	s.modules[module] = span{own.start, text + 1}
	for _, e := range v {
		if keep(e.term) {
			s.postings[e.term] = append(s.postings[e.term], posting{text, e.weight})
		}
	}
}

// search is what to look for.
type search struct {
	vector vector
	// module is searched first for a term that is too common to follow everywhere.
	module string
	// budget is how many postings may be read, and most is how many texts are wanted.
	budget, most int
	// favour returns what a text's score is multiplied by, from 0 to 1.
	favour func(text int32) float32
}

// find returns the best texts first. Their scores leave out the terms that were over the budget.
func (s *searcher) find(q search) []hit {
	sums, _ := s.sums.Get().(*sums)
	defer s.sums.Put(sums)
	rarest := slices.Clone(q.vector)
	slices.SortStableFunc(rarest, func(a, b entry) int { return len(s.postings[a.term]) - len(s.postings[b.term]) })
	left := q.budget
	for _, e := range rarest {
		postings := s.postings[e.term]
		if len(postings) > left {
			postings = s.within(q.module, postings)
			postings = postings[:min(len(postings), left)]
		}
		left -= len(postings)
		for _, p := range postings {
			if sums.of[p.text] == 0 {
				sums.touched = append(sums.touched, p.text)
			}
			sums.of[p.text] += e.weight * p.weight
		}
	}
	return sums.takeBest(q)
}

// within returns the postings of a module, or all of them if it has none.
func (s *searcher) within(module string, postings []posting) []posting {
	own := s.modules[module]
	from := sort.Search(len(postings), func(i int) bool { return postings[i].text >= own.start })
	to := sort.Search(len(postings), func(i int) bool { return postings[i].text >= own.end })
	if from == to {
		return postings
	}
	return postings[from:to]
}

// takeBest returns the best texts, and leaves the sums empty.
func (s *sums) takeBest(q search) []hit {
	best := make([]hit, 0, min(q.most, len(s.touched))+1)
	least := float32(0)
	for _, text := range s.touched {
		sum := s.of[text]
		s.of[text] = 0
		if sum <= least {
			continue
		}
		h := hit{text, sum * q.favour(text)}
		if h.score <= least {
			continue
		}
		place, _ := slices.BinarySearchFunc(best, h, bestFirst)
		best = slices.Insert(best, place, h)
		if len(best) >= q.most {
			best = best[:q.most]
			least = best[q.most-1].score
		}
	}
	s.touched = s.touched[:0]
	return best
}
