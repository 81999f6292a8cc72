package markdown

import (
	"html"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"
)

// Resolver says where a link or an image leads. With no URL it becomes text. An
// image that may not be embedded, such as one on another host, becomes a link.
type Resolver func(destination string, image bool) (url string, embed bool)

// NoLinks is the Resolver that leaves only the text of each link.
func NoLinks(string, bool) (url string, embed bool) { return "", false }

// ResolveLinks points each link and image of a document where resolve says.
func ResolveLinks(doc ast.Node, source []byte, resolve Resolver) {
	var nodes []ast.Node
	_ = ast.Walk(doc, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if kind := n.Kind(); entering && (kind == ast.KindLink || kind == ast.KindImage || kind == ast.KindAutoLink) {
			nodes = append(nodes, n)
		}
		return ast.WalkContinue, nil
	})
	for _, node := range nodes {
		var replacement ast.Node
		switch n := node.(type) {
		case *ast.AutoLink:
			if url, _ := resolve(string(n.URL(source)), false); url != "" || n.AutoLinkType == ast.AutoLinkEmail {
				continue
			}
			replacement = ast.NewString([]byte("<" + string(n.Label(source)) + ">"))
		case *ast.Link:
			if url, _ := resolve(Unescape(n.Destination), false); url != "" {
				n.Destination = []byte(url)
				continue
			}
		case *ast.Image:
			url, embed := resolve(Unescape(n.Destination), true)
			if n.Destination = []byte(url); embed {
				continue
			}
			if !n.HasChildren() {
				n.AppendChild(n, ast.NewString([]byte("image")))
			}
			if url != "" && n.Parent().Kind() != ast.KindLink {
				asLink := ast.NewLink()
				asLink.Destination, replacement = n.Destination, asLink
			}
		}
		replace(node, replacement)
	}
}

// replace puts a node's children under another node in its place or, with none, in its place.
func replace(node, with ast.Node) {
	parent := node.Parent()
	for node.HasChildren() {
		if with != nil {
			with.AppendChild(with, node.FirstChild())
		} else {
			parent.InsertBefore(parent, node, node.FirstChild())
		}
	}
	if with != nil {
		parent.InsertBefore(parent, node, with)
	}
	parent.RemoveChild(parent, node)
}

// Unescape returns the text that a destination or a title stands for.
func Unescape(raw []byte) string {
	return html.UnescapeString(string(util.UnescapePunctuations(raw)))
}
