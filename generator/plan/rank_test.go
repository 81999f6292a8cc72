package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/generator/trace"
)

func TestClosestTestsComeFirst(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-036")
	f := load(t, "python")
	f.write("tests/test_other.py", "import shop.encoding")
	f.write("catalog", f.read("catalog")+"unit|tests/test_signer.py|test_decode_refuses\n"+
		"unit|tests/test_signer.py|test_encode\n")
	f.reload()
	f.commit()
	const file = "src/shop/encoding.py"
	before := f.read(file)
	want := []string{
		"1 test_decode_refuses: it names decode, which changed",
		"2 encoding: its file is the sibling of " + file,
		"2 tests.test_timed.TestTimed › inherited: its file names decode, which changed",
		"3 other: it imports " + file,
		"4 signer: it imports " + file + ", through src/shop/signer.py",
		"4 test_encode: it imports " + file + ", through src/shop/signer.py",
	}
	expect := func(req plan.Request) {
		t.Helper()
		var got []string
		for _, w := range f.plan(req).Tests {
			got = append(got, fmt.Sprintf("%d %s: %s", w.Rank, w.Title, w.Reasons[0]))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%+v: %s", req, diff)
		}
	}
	for _, edit := range [][2]string{
		{"\n):\n    return text\n", "\n):\n    return None\n"}, {"    text,\n", ""}, {"def decode(", "def parse("},
	} {
		f.write(file, strings.Replace(before, edit[0], edit[1], 1))
		diff := f.git("diff")
		expect(plan.Request{Since: "HEAD"})
		expect(plan.Request{Diff: diff})
		f.write(file, before)
		expect(plan.Request{Diff: diff})
	}
	const byPath = "it names decode, which " + file + " declares"
	if p := f.plan(paths(file)); p.Tests[0].Reasons[0] != byPath || p.Tests[1].Rank != plan.RankNamed {
		t.Errorf("got %+v, want the tests of both functions first", p.Tests[:2])
	}
}

func TestClaimsInCodeSelectTests(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-038")
	f := load(t, "shop")
	f.write("config.yaml", f.read("config.yaml")+"comments: {code: [lib/**]}\n")
	f.write("lib/Sum.java", "// C-2: an empty cart is free.\nclass Sum {}\n")
	f.reload()
	p := f.expect(paths("lib/Sum.java"), "fileless zero")
	if b := p.Behaviours[0]; b.ID != "C-2" || b.Verdict != trace.Verified || p.Tests[0].Rank != plan.RankNamed {
		t.Errorf("got %+v and %+v", b, p.Tests[0])
	}
}
