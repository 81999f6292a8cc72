package source

import (
	"slices"
	"strings"
	"unicode"

	"github.com/provedby/provedby/generator/read/table"
)

// Kiro numbers its requirements, and lists numbered acceptance criteria under each.
// It writes in the language that it is spoken to.

// requirementWords open the heading of a requirement, before its number.
var requirementWords = []string{
	"requirement", "requisito", "requerimiento", "exigence", "anforderung", "требование", "要件", "要求", "需求", "요구사항",
}

// criteriaTitles stand above the criteria.
var criteriaTitles = []string{
	"acceptance criteria", "criterios de aceptación", "critérios de aceitação", "critérios de aceite",
	"criteri di accettazione", "critères d'acceptation", "akzeptanzkriterien", "критерии приемки", "критерии приёмки",
	"受け入れ基準", "受け入れ条件", "受入基準", "受入条件", "验收标准", "驗收標準", "수용 기준", "인수 기준", "승인 기준",
}

// cutAnyPrefix drops from a text the first of the prefixes that it has, in any letter case.
func cutAnyPrefix(text string, prefixes []string) (rest string, found bool) {
	for _, prefix := range prefixes {
		if hasPrefixFold(text, prefix) {
			return text[len(prefix):], true
		}
	}
	return text, false
}

func isCriteriaTitle(text string) bool {
	const longest = 200
	if len(text) > longest {
		return false
	}
	rest, found := cutAnyPrefix(strings.TrimLeftFunc(text, isNoLetter), criteriaTitles)
	rest = strings.Trim(rest, "*_:： ")
	return found && (rest == "" || (rest[0] == '(' && strings.HasSuffix(rest, ")")))
}

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) }

// kiroOpening reads a heading such as "Requirement 7" or "Requirement 7: Export".
func kiroOpening(text string) (o opening, found bool) {
	text = afterDecoration(text, true)
	bare := strings.TrimLeft(text, "*_")
	rest, found := cutAnyPrefix(bare, requirementWords)
	if !found {
		return opening{}, false
	}
	return numberOpening(strings.TrimLeft(rest, " #"), text[:len(text)-len(bare)])
}

// numberOpening reads the rest of a heading that opens with a requirement's number. marks
// are the emphasis that is open before it.
func numberOpening(text, marks string) (o opening, found bool) {
	w, found := cutID(withoutAnchor(text), false)
	if !found || !hasDigit(w.id[:1]) || !strings.HasPrefix(text, w.id) {
		return opening{}, false
	}
	w.marks = marks
	w.closeMarks()
	if !w.cutSeparator() {
		w.rest = strings.TrimPrefix(w.rest, ".")
	}
	return opening{id: w.id, text: w.text(), shape: strongShape}, validID(w.id)
}

// listsCriteria reports whether numbered criteria stand under heading i, after their title.
func (r *markdownReader) listsCriteria(i int) bool {
	prose := r.proseFrom(i, sectionEnd(r.doc, i))
	title := slices.IndexFunc(prose, func(line table.Line) bool { return isCriteriaTitle(line.Text) })
	if title >= 0 {
		return slices.ContainsFunc(prose[title:], isNumberedLine)
	}
	next := i + 1
	if next == len(r.headings) || r.headings[next].Level <= r.headings[i].Level {
		return false
	}
	criteria := r.proseFrom(next, sectionEnd(r.doc, next))
	return isCriteriaTitle(r.headings[next].Text) && slices.ContainsFunc(criteria, isNumberedLine)
}

// isNumberedLine reports whether a line is an item of a numbered list, or opens with a number such as 7.1.
func isNumberedLine(line table.Line) bool {
	word, _, _ := strings.Cut(line.Text, " ")
	return line.Numbered || isDottedNumber(strings.Trim(word, "*_.:"))
}

func isDottedNumber(word string) bool {
	return strings.Trim(word, "0123456789.") == "" && strings.Contains(word, ".")
}

// isLoneCriterion reports whether an opening is like "2.1 WHEN ... SHALL ..." under no requirement.
// A bugfix spec has those. It tells of the defect itself without SHALL.
func (o *opening) isLoneCriterion() bool {
	return o.above == "" && isDottedNumber(o.id) && strings.Contains(o.text, "SHALL")
}

// findCriteria marks the requirements that have the title "Acceptance Criteria" under them.
func (r *markdownReader) findCriteria() {
	for i := range r.headings {
		h := &r.headings[i]
		if h.owner == nil || !h.owner.isForm(kiroForm) || h.owner.hasCriteria {
			continue
		}
		isTitle := func(line table.Line) bool { return isCriteriaTitle(line.Text) }
		h.owner.hasCriteria = isCriteriaTitle(h.Text) || slices.ContainsFunc(r.proseFrom(i, sectionEnd(r.doc, i)), isTitle)
	}
}
