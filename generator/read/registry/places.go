package registry

import (
	"io/fs"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
)

// Place is an entry of `mounts` or `redirects`.
type Place struct {
	// Path is in the site: a mount's folder, which may be ".", or a redirect's page.
	Path string
	// Source is a mount's folder or file in the project. For a redirect, it is where that leads.
	Source string
	Line   int
}

// Mounted lists the mounts by their path.
func (r *Registry) Mounted() []Place { return r.mounted }

// Redirected lists the redirects by their path.
func (r *Registry) Redirected() []Place { return r.redirected }

func (d *decoder) completeMounts() {
	for _, name := range slices.Sorted(maps.Keys(d.Mounts)) {
		key := "mounts." + name
		mount := Place{Path: d.sitePath(key, name), Source: d.Mounts[name], Line: d.Line(key)}
		d.localPath(key, &mount.Source)
		switch {
		case mount.Source == "":
			d.fault(key, "the mount %s names no folder; write it as `%s: path/to/folder`", name, name)
		case slices.Contains(strings.Split(strings.ToLower(mount.Source), "/"), ".git"):
			d.fault(key, "%s is git's own, and is never published; mount another folder", mount.Source)
		}
		d.mounted = append(d.mounted, mount)
	}
}

func (d *decoder) completeRedirects() {
	for _, old := range slices.Sorted(maps.Keys(d.Redirects)) {
		key := "redirects." + old
		redirect := Place{Path: d.sitePath(key, old), Source: strings.TrimSpace(d.Redirects[old]), Line: d.Line(key)}
		ext := strings.ToLower(path.Ext(redirect.Path))
		switch {
		case strings.ContainsAny(old, "?#"):
			d.fault(key, "a host sees nothing of %s from its ? or # on; redirect the page as a whole", old)
		case strings.ContainsFunc(redirect.Path, isUnfitInPage):
			d.fault(key, "%q cannot name a page, which has none of %% : ? # and no control character; "+
				"mount a page of your own there", redirect.Path)
		case ext == "" || redirect.Path == "." || strings.HasSuffix(old, "/"):
			redirect.Path = path.Join(redirect.Path, "index.html")
		case ext != ".html" && ext != ".htm":
			d.fault(key, "%s is no page, and a static host can redirect nothing else; "+
				"end a folder's name with a slash, or mount a copy of the file", old)
		}
		if !isDestination(redirect.Source) {
			d.fault(key, "%q is nowhere to send %s; write a path in the site, or https://host/path", redirect.Source, old)
		}
		d.redirected = append(d.redirected, redirect)
	}
}

// isUnfitInPage reports whether Hugo takes a character in a page's path for something else.
func isUnfitInPage(r rune) bool { return strings.ContainsRune("%:?#", r) || unicode.IsControl(r) }

// sitePath returns a path from the site's root, which may be written as in a URL.
func (d *decoder) sitePath(key, written string) string {
	name, err := url.PathUnescape(written)
	if err != nil {
		name = written
	}
	name = path.Clean(strings.TrimLeft(strings.ReplaceAll(name, `\`, "/"), "/"))
	if !fs.ValidPath(name) || strings.Contains(written, "://") {
		d.fault(key, "%s is not in the site; write a path from the site's root, with no host and no \"..\"", written)
	}
	return name
}

// isDestination reports whether a redirect may lead to an address: a path, or a public web page.
func isDestination(address string) bool {
	beforeSlash, _, _ := strings.Cut(address, "/")
	beforeQuery, _, _ := strings.Cut(strings.ReplaceAll(beforeSlash, "#", "?"), "?")
	if strings.Contains(beforeQuery, ":") || strings.HasPrefix(address, "//") {
		return isWebAddress(address)
	}
	return address != "" && !strings.ContainsAny(address[:1], "?#")
}
