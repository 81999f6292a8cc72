package textfile

import (
	"errors"
	"testing"
	"testing/fstest"
)

func TestConflictMarkers(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-040")
	for text, want := range map[string]int{
		"a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> other\n": 2,
		"\ufeff<<<<<<< HEAD\r\nb\r\n":                     1,
		"a\r\nb\r\n>>>>>>>\r\n":                           3,
		"a\n<<<<<<<<<<<< ours\n":                          2,
		"Heading\n=======\n":                              0,
		"| a |\n|||||||\n":                                0,
		"Git writes <<<<<<< HEAD.\n <<<<<<< HEAD\n":       0,
		"<<<<<<<<<<<<<<<<<<<<\n>>>>>>>quoted\n":           0,
		"":                                                0,
	} {
		_, err := Read(fstest.MapFS{"f": {Data: []byte(text)}}, "f")
		if LineOf(err) != want || errors.Is(err, ErrConflict) != (want > 0) {
			t.Errorf("%q: got %v on line %d, want line %d", text, err, LineOf(err), want)
		}
	}
}
