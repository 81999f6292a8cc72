package tree

import (
	"path"

	"github.com/go-json-experiment/json"
)

// Manifest is what a package.json says of its package and of those that it depends on.
type Manifest struct {
	Name     string            `json:"name"`
	Needs    map[string]string `json:"dependencies"`
	Dev      map[string]string `json:"devDependencies"`
	Peer     map[string]string `json:"peerDependencies"`
	Optional map[string]string `json:"optionalDependencies"`
	Scripts  map[string]string `json:"scripts"`
}

// Manifest reads what it can of a folder's package.json. A missing or broken file
// declares less, so that more imports count as unknown and more tests are selected.
func (t *Tree) Manifest(dir string) (m Manifest) {
	data, _ := t.Source(path.Join(dir, "package.json"))
	_ = json.Unmarshal(data, &m)
	return m
}
