package audit

// PageNumbers lets the tests read on which pages of a PDF the parts start.
var PageNumbers = pageNumbers
