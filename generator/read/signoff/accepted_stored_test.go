package signoff_test

import (
	"os"
	"testing"

	"github.com/provedby/provedby/generator/read/signoff"
	"github.com/provedby/provedby/internal/fixture"
)

// A file that is written again must not differ, or every branch would conflict with every other.
func TestTheSampleOfFormat2IsWrittenAsItWasRead(t *testing.T) {
	t.Attr("requirement", "PB-MODEL-025")
	want, err := os.ReadFile(fixture.Repo("testdata/stored/v2/project/docs/accepted.json"))
	if err != nil {
		t.Fatal(err)
	}
	all, diags := read(string(want))
	got, err := signoff.EncodeAccepted(all)
	if string(got) != string(want) || err != nil || len(diags) > 0 {
		t.Errorf("got %s, %v, %v; want %s", got, err, diags, want)
	}
}
