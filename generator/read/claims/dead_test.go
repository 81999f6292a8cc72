package claims

import "testing"

func TestATestThatIsCommentedOutKeepsItsClaimsWhateverTheirWords(t *testing.T) {
	t.Attr("requirement", "PB-SRC-072")
	for name, parts := range map[string][2]string{
		"A.cs":      {"class A {\n// ", "\n//[Fact] public void Old() => Check();\n[Fact] public void New() {}\n}"},
		"B.cs":      {"class B {\n// ", "\n// [Fact]\n// public void Old()\n// {\n// }\n[Fact] public void New() {}\n}"},
		"A.kt":      {"class A {\n// ", "\n// @Test fun old() = check()\n@Test fun new() {}\n}"},
		"A.java":    {"class A {\n// ", "\n// @Test\n// void old() {}\n@Test void now() {}\n}"},
		"a.js":      {"x()\n// ", "\n// it('old', () => {})\nit('new', () => {})"},
		"b.js":      {"x()\n// ", "\n// describe('old', () => { shared() })\nit('new', () => {})"},
		"a.py":      {"import x\n# ", "\n# def test_old():\n#     pass\ndef test_new(): pass"},
		"a_test.go": {"package a\n// ", "\n// func TestOld(t *testing.T) {}\nfunc TestNew(t *testing.T) {}"},
		"a.rs":      {"use x;\n// ", "\n// #[test]\n// fn old() {}\n#[test]\nfn new() {}"},
		"a.cpp":     {"int x;\n// ", "\n// TEST(A, Old) {}\nTEST(A, New) {}"},
		"test-a.R":  {"x()\n# ", "\n# test_that('old', {})\ntest_that('new', {})"},
	} {
		for _, words := range []string{"Covers R-1", "Covers R-1.", "Covers R-1, Ann's `cart", `Covers R-1 (a 5" disk`} {
			source, diags := readFile(name, parts[0]+words+parts[1])
			if claimed := source.Join(nil).NotRun; len(claimed) > 0 || len(diags) != 1 || diags[0].Code != CodeUntied {
				t.Errorf("%s, %q: %d tests have it, with %v", name, words, len(claimed), diags)
			}
		}
	}
}

func TestACommentAtTheEndOfAPythonClassIsNotTheNextTests(t *testing.T) {
	t.Attr("requirement", "PB-SRC-072")
	const text = "class TestA:\n  def test_a(self):\n    pass\n  # Covers R-1\ndef test_b(): pass"
	source, diags := readFile("test_a.py", text)
	if claimed := source.Join(nil).NotRun; len(claimed) > 0 || len(diags) != 1 {
		t.Errorf("%d tests have it, with %v", len(claimed), diags)
	}
}
