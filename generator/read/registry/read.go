package registry

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/textfile"
)

// Names lists the places of a registry. The first that exists is the one.
var Names = []string{"provedby.yaml", "config.yaml", "site/config.json"}

// CodeMissing is the code of the diagnostic for a project with no registry.
const CodeMissing = "no-registry"

// maxSize is low because parsing takes a hundred times a file's size in memory.
const maxSize = 4 << 20

// Read reads the named registry or, if name is empty, the first of Names.
// The registry is nil if the diagnostics hold an error.
func Read(fsys fs.FS, name string) (*Registry, trace.Diagnostics) {
	if name == "" {
		name = find(fsys)
	}
	d := decoder{Registry: &Registry{File: name, lines: map[string]int{}}}
	if name == "" {
		d.diags.Errorf(CodeMissing, "", 0, "there is no provedby.yaml, config.yaml or site/config.json here; "+
			"run `provedby init`, or name the project with -C DIR")
		return nil, d.diags
	}
	root, err := d.parse(fsys)
	if err != nil {
		d.faultAt(textfile.LineOf(err), "%v", err)
		return nil, d.diags
	}
	if root == nil {
		d.faultAt(0, "the registry is empty; list at least one module under `modules:`")
		return nil, d.diags
	}
	d.decode(root, reflect.ValueOf(d.Registry).Elem(), "")
	if !d.stopped() {
		d.complete()
	}
	if d.diags.Err() != nil {
		return nil, d.diags
	}
	return d.Registry, d.diags
}

// find returns the first of Names that exists, or "".
func find(fsys fs.FS) string {
	for _, name := range Names {
		if _, err := fs.Stat(fsys, name); !errors.Is(err, fs.ErrNotExist) {
			return name
		}
	}
	return ""
}

// parse returns the tree of the registry's file, or nil if it is empty.
func (d *decoder) parse(fsys fs.FS) (*yaml.Node, error) {
	data, err := textfile.Read(fsys, d.File)
	if err != nil {
		return nil, err
	}
	if len(data) > maxSize {
		return nil, fmt.Errorf("the registry is over the limit of %d MiB; use globs in place of long lists", maxSize>>20)
	}
	if !d.IsJSON() {
		return textfile.ParseYAML(data)
	}
	root, jsonErr := textfile.ParseJSON(data)
	if jsonErr != nil {
		// People leave a comma at the end of a list. That is still YAML.
		root, err = textfile.ParseYAML(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; write it as plain JSON, with no comments", jsonErr)
	}
	return root, nil
}
