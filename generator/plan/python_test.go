package plan_test

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPythonImports(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-034")
	f := load(t, "python")
	for name, want := range map[string]string{
		"src/shop/encoding.py":  "encoding inherited signer",
		"src/shop/timed.py":     "inherited",
		"src/shop/clock.py":     "patch query",
		"src/shop/db/tables.py": "query",
		"src/shop/__init__.py":  "encoding inherited patch query signer",
		"tests/test_signer.py":  "inherited signer",
		"tests/db/conftest.py":  "query",
		"tests/conftest.py":     "encoding inherited other patch query signer",
		"docs/manual.md":        "other",
		"src/shop/json.py":      "everything",
		"examples/json.py":      "everything",
		"src/shop/unused.py":    "everything",
		"src/shop/encoding.pyx": "everything",
	} {
		f.expect(paths(name), want)
	}
	if err := os.Remove(filepath.Join(f.root, "src/shop/encoding.py")); err != nil {
		t.Fatal(err)
	}
	f.expect(paths("src/shop/encoding.py"), "encoding inherited signer")
}

func TestEachWayToLoadAModule(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-034")
	f := load(t, "python")
	for _, source := range []string{
		"from shop import \\\n  signer, timed", "from shop \\\n import timed", "if x: import a; import shop.timed",
		"\uFEFFimport shop.timed\r\n", "# a\rimport shop.timed", "yield from x\nimport shop.timed", "from shop import *",
		"from shop import (  # why\n signer as s,\n timed\n)", "from src.shop import timed", "import timed",
		"pytest.importorskip('shop.timed')", "pytest_plugins = ['timed']", "load('shop.timed:main')",
		"import_module(name)", "import_module(f'shop.{name}')", "import_module('.timed', 'shop')",
		"__import__('shop', fromlist=names)", "from importlib import import_module as load", "exec(code)",
		"util.spec_from_file_location(a, b)", "import subprocess", "run(sys.executable)", "from django import test",
		"i\x00m\x00",
	} {
		f.write("tests/test_other.py", source)
		f.expect(paths("src/shop/timed.py"), "inherited other")
	}
	for _, source := range []string{"import_module('shop.signer')", "db.exec(query)", "x = 'import shop.timed'", "from"} {
		f.write("tests/test_other.py", source)
		f.expect(paths("src/shop/timed.py"), "inherited")
	}
}

func TestPytestLoadsItsPluginsForEveryTest(t *testing.T) {
	t.Attr("requirement", "PB-PLAN-034")
	for _, tt := range []struct{ file, text string }{
		{"pytest.ini", "[pytest]\naddopts = -q -p shop.timed"},
		{"pytest.ini", "[pytest]\nDJANGO_SETTINGS_MODULE = settings"},
		{"pyproject.toml", "[project.entry-points.pytest11]\nshop = \"shop.timed\"\n"},
		{"tests/db/conftest.py", "import shop.timed\ndef pytest_collection_modifyitems(items): pass"},
	} {
		f := load(t, "python")
		f.expect(paths("src/shop/timed.py"), "inherited")
		f.write(tt.file, tt.text)
		f.expect(paths("src/shop/timed.py"), "encoding inherited other patch query signer")
	}
}
