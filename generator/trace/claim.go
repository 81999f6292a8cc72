package trace

// Claim is an ID that a comment, docstring, decorator or annotation in source code names.
type Claim struct {
	// ID may be bare, and may have a revision after it.
	ID string
	// Kind is the utest of OpenFastTrace's [utest->dsn~name~1], or empty.
	Kind string
	// Line is where the claim stands in its file, or 0 where that is not known.
	Line int
}

// CodeLink is a claim in the product's code. It proves nothing.
type CodeLink struct {
	Claim
	File string
}

// linkCode gives each requirement the places that implement it.
func (m *Model) linkCode(links []CodeLink) {
	for i := range links {
		link := &links[i]
		id, _ := m.Declared.splitRevision(link.ID)
		id, clear := m.Declared.Resolve(id, nil, link.File)
		if _, declared := m.Declared.Index(id); !declared || !clear {
			m.Diagnostics.Warnf(m.Declared.codeOfUnknown(id), link.File, link.Line,
				"this comment names %s, which is no one requirement; %s", id, m.Declared.Suggest(id))
		} else if r := m.Requirement(id); r != nil {
			r.ImplementedIn = append(r.ImplementedIn, link)
		}
	}
}
