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

// ResolveLinks points each link and image of the document where resolve says.
func (d Document) ResolveLinks(resolve Resolver) {
	for _, node := range Find[ast.Node](d.Root) {
		switch n := node.(type) {
		case *ast.AutoLink:
			url, _ := resolve(string(n.URL(d.data)), false)
			if url == "" && n.AutoLinkType != ast.AutoLinkEmail {
				replace(n, ast.NewString([]byte("<"+string(n.Label(d.data))+">")))
			}
		case *ast.Link:
			url, _ := resolve(Unescape(n.Destination), false)
			n.Destination = []byte(url)
			if url == "" {
				unwrap(n)
			}
		case *ast.Image:
			resolveImage(n, resolve)
		}
	}
}

func resolveImage(image *ast.Image, resolve Resolver) {
	url, embed := resolve(Unescape(image.Destination), true)
	image.Destination = []byte(url)
	if embed {
		return
	}
	if !image.HasChildren() {
		image.AppendChild(image, ast.NewString([]byte("image")))
	}
	if url == "" || image.Parent().Kind() == ast.KindLink {
		unwrap(image)
		return
	}
	link := ast.NewLink()
	link.Destination = image.Destination
	replace(image, link)
}

// replace puts another node in a node's place, and gives it that node's children.
func replace(node, with ast.Node) {
	for node.HasChildren() {
		with.AppendChild(with, node.FirstChild())
	}
	node.Parent().ReplaceChild(node.Parent(), node, with)
}

// unwrap puts a node's children in its place.
func unwrap(node ast.Node) {
	parent := node.Parent()
	for node.HasChildren() {
		parent.InsertBefore(parent, node, node.FirstChild())
	}
	parent.RemoveChild(parent, node)
}

// Unescape returns the text that a destination or a title stands for.
func Unescape(raw []byte) string {
	return html.UnescapeString(string(util.UnescapePunctuations(raw)))
}
