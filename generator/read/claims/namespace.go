package claims

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// namespace is what a report writes before the classes or modules of a file, with dots between the parts.
type namespace struct {
	name string
	// optional counts the first parts, which a report may leave out even where it names all modules.
	optional int
	// open says that a report may write more before it.
	open bool
}

// findNamespace sets the namespace of a file whose path says what it is.
func (f *file) findNamespace(crates crates) {
	parts := strings.Split(strings.TrimSuffix(f.name, path.Ext(f.name)), "/")
	switch languageOf(f.name) {
	case python:
		f.namespace = namespace{name: strings.Join(parts, "."), open: true}
	case java, kotlin:
		// A file that declares no package is in that of its folder, as in src/test/java/shop.
		top := max(slices.Index(parts, "java"), slices.Index(parts, "kotlin"))
		if f.namespace.name == "" && top >= 0 && top < len(parts)-1 {
			f.namespace.name = strings.Join(parts[top+1:len(parts)-1], ".")
		}
	case cpp:
		f.namespace.open = true // the name of an instantiation
	case rust:
		f.namespace = crates.namespaceOf(parts)
	}
}

// crates finds the names of Rust's crates, by their folders.
type crates struct {
	fsys  fs.FS
	names map[string]string
}

// namespaceOf returns the crate, the test program and the modules of a file, as nextest names them.
func (c crates) namespaceOf(parts []string) namespace {
	top := slices.Index(parts, "src")
	if top < 0 {
		top = max(0, slices.Index(parts, "tests"))
	}
	crate := c.name(path.Join(parts[:top]...))
	modules := parts[min(top+1, len(parts)-1):]
	isProgram := parts[top] != "src"
	if len(modules) > 1 && modules[0] == "bin" {
		modules = modules[2:]
	}
	// A folder below tests/ is a program of its own, or a module of any other.
	ns := namespace{open: crate == "" || (isProgram && len(modules) > 1)}
	if n := len(modules); n > 0 && slices.Contains([]string{"lib", "main", "mod"}, modules[n-1]) && (n > 1 || !isProgram) {
		modules = modules[:n-1]
	}
	if isProgram {
		ns.optional++
	}
	if !ns.open {
		modules = append([]string{crate}, modules...)
		ns.optional++
	}
	ns.name = strings.Join(modules, ".")
	return ns
}

// name returns the name of the crate in a folder, or "".
func (c crates) name(folder string) string {
	if _, known := c.names[folder]; !known {
		var manifest struct{ Package struct{ Name string } }
		data, _ := fs.ReadFile(c.fsys, path.Join(folder, "Cargo.toml"))
		_ = toml.Unmarshal(data, &manifest) // with no name, the modules alone must tell tests apart
		c.names[folder] = manifest.Package.Name
	}
	return c.names[folder]
}
