package ui

import (
	"html/template"
	"strings"

	"github.com/provedby/provedby/internal/markdown"
)

// cell renders the text of a behaviour. Its links lead to files of the
// repository, which the dashboard does not serve, so only their text is shown.
func cell(text string) template.HTML { return template.HTML(markdown.Cell(text, markdown.NoLinks)) }

// statement renders a behaviour's whole text, which may have paragraphs, lists and tables.
func statement(text string) template.HTML {
	if !strings.Contains(text, "\n") {
		return cell(text)
	}
	return template.HTML(markdown.Blocks(text, markdown.NoLinks))
}

// words renders a message of the service.
func words(message string) template.HTML { return template.HTML(markdown.Message(message)) }
