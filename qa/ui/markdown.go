package ui

import (
	"html/template"

	"github.com/provedby/provedby/internal/markdown"
)

// cell renders the text of a behaviour. Its links lead to files of the
// repository, which the dashboard does not serve, so only their text is shown.
func cell(text string) template.HTML { return template.HTML(markdown.Cell(text, markdown.NoLinks)) }

// words renders a message of the service.
func words(message string) template.HTML { return template.HTML(markdown.Message(message)) }
