// Package themes holds the Hugo theme: all of the site's markup and style.
package themes

import "embed"

// FS has the theme under provedby/.
//
//go:embed all:provedby
var FS embed.FS
