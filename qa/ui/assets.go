package ui

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"sync"

	"github.com/provedby/provedby/qa/api"
	"github.com/provedby/provedby/themes"
)

// asset is a file that a browser may keep, since its address changes with it.
type asset struct {
	contentType, version string
	body                 []byte
}

var assets = sync.OnceValue(func() map[string]asset {
	var css []byte
	for _, name := range []string{"tokens", "base", "layout", "verdict"} {
		css = append(css, embedded(themes.FS, "provedby/assets/css/"+name+".css")...)
	}
	css = append(css, embedded(files, "static/dashboard.css")...)
	return map[string]asset{
		"dashboard.css": newAsset("text/css", css),
		"dashboard.js":  newAsset("text/javascript", embedded(files, "static/dashboard.js")),
	}
})

func newAsset(contentType string, body []byte) asset {
	return asset{contentType + "; charset=utf-8", fmt.Sprintf("%.6x", sha256.Sum256(body)), body}
}

func embedded(from fs.FS, name string) []byte {
	data, err := fs.ReadFile(from, name)
	if err != nil {
		panic(err) // the binary was built without it
	}
	return data
}

func assetURL(name string) string { return api.StaticPrefix + name + "?v=" + assets()[name].version }

func serveAsset(w http.ResponseWriter, r *http.Request) {
	a, ok := assets()[r.PathValue("name")]
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", a.contentType)
	if r.URL.Query().Get("v") == a.version {
		w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	_, _ = w.Write(a.body) // it fails only if the browser has gone
}
