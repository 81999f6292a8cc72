// Package ballast keeps the collector from running again and again while the
// libraries initialise. It imports nothing, so it is initialised before them.
package ballast

// Ballast counts as live. Its pages are never touched, so they take no memory.
var Ballast = make([]byte, 24<<20)
