package suggest

import (
	"cmp"
	"math"
	"slices"
)

// vector is the terms of a text with their weights, in the order of the terms.
type vector []entry

type entry struct {
	term   term
	weight float32
}

// summed puts a list of entries in order, and adds up those of one term.
func (v vector) summed() vector {
	slices.SortFunc(v, func(a, b entry) int { return int(a.term - b.term) })
	sums := v[:0]
	for _, e := range v {
		if last := len(sums) - 1; last >= 0 && sums[last].term == e.term {
			sums[last].weight += e.weight
		} else {
			sums = append(sums, e)
		}
	}
	return sums
}

// plus returns a new vector that has a share of another added.
func (v vector) plus(share float32, other vector) vector {
	sum := make(vector, 0, len(v)+len(other))
	for _, e := range other {
		for len(v) > 0 && v[0].term < e.term {
			sum = append(sum, v[0])
			v = v[1:]
		}
		e.weight *= share
		if len(v) > 0 && v[0].term == e.term {
			e.weight += v[0].weight
			v = v[1:]
		}
		sum = append(sum, e)
	}
	return append(sum, v...)
}

// dot says how alike two texts are: 0 with no term in common, and about 1 with all.
func (v vector) dot(other vector) (sum float32) {
	for i, j := 0, 0; i < len(v) && j < len(other); {
		switch a, b := v[i], other[j]; {
		case a.term < b.term:
			i++
		case a.term > b.term:
			j++
		default:
			sum += a.weight * b.weight
			i++
			j++
		}
	}
	return sum
}

// weightOf returns the weight of a term, or 0.
func (v vector) weightOf(t term) float32 {
	i, found := slices.BinarySearchFunc(v, t, func(e entry, t term) int { return cmp.Compare(e.term, t) })
	if !found {
		return 0
	}
	return v[i].weight
}

// rarity counts in how many texts each term is, to weigh the rare ones more.
type rarity struct {
	texts  int32
	counts []int32
	// lastText is the last text that was counted for each term.
	lastText []int32
}

func newRarity(v *vocabulary) *rarity {
	return &rarity{counts: make([]int32, len(v.kinds)), lastText: make([]int32, len(v.kinds))}
}

// next starts another text.
func (r *rarity) next() { r.texts++ }

// count adds the terms of a vector to the current text.
func (r *rarity) count(v vector) {
	for _, e := range v {
		if r.lastText[e.term] != r.texts {
			r.lastText[e.term] = r.texts
			r.counts[e.term]++
		}
	}
}

// weights returns what each term is worth: a power of BM25's inverse frequency, by its kind.
func (r *rarity) weights(v *vocabulary, power float64) []float32 {
	weights := make([]float32, len(r.counts))
	for t, count := range r.counts {
		inverse := math.Log(1 + (float64(r.texts)-float64(count)+0.5)/(float64(count)+0.5))
		weights[t] = kindWeights[v.kinds[t]] * float32(math.Pow(inverse, power))
	}
	return weights
}

// weigh turns the counts of a text into weights, in place. Repeats add less and less, as in
// BM25, and the vector gets the length 1, so that a long text does not match everything.
func (v vector) weigh(weights []float32, kinds []kind) vector {
	const saturation = 1.2
	var squares float32
	for i, e := range v {
		v[i].weight = weights[e.term] * e.weight / (e.weight + saturation)
		if kinds[e.term] != pair { // a test only has the pairs that some requirement has
			squares += v[i].weight * v[i].weight
		}
	}
	length := float32(math.Sqrt(float64(squares)))
	for i := range v {
		v[i].weight /= length
	}
	return v
}
