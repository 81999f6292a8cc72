package main

import (
	"bytes"
	"flag"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/provedby/provedby/internal/browsertest"
	"github.com/provedby/provedby/internal/fixture"
)

var updatePictures = flag.Bool("pictures", false, "take the guide's pictures again")

// photograph saves a picture of a built page, down to the end of its content, in static/images.
func (w *workspace) photograph(t *testing.T, page, name string) {
	const width = 1000
	browser := browsertest.New(t)
	browser.Resize(width, 300)
	browser.Open("file://" + filepath.Join(w.dir, page))
	bottom := chromedp.Evaluate[float64](`document.querySelector("main").getBoundingClientRect().bottom`)
	browser.Resize(width, int64(browsertest.Get(browser, bottom)))
	screenshot, err := png.Decode(bytes.NewReader(browsertest.Get(browser, chromedp.CaptureScreenshot())))
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if err := png.Encode(&file, withFewColours(screenshot)); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(fixture.Repo("static/images/"+name), file.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
}

// withFewColours redraws a picture in its 256 commonest colours, which makes its file much smaller.
func withFewColours(picture image.Image) image.Image {
	bounds := picture.Bounds()
	pixels := map[color.Color]int{}
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			pixels[picture.At(x, y)]++
		}
	}
	colours := slices.SortedFunc(maps.Keys(pixels), func(a, b color.Color) int { return pixels[b] - pixels[a] })
	small := image.NewPaletted(bounds, colours[:min(256, len(colours))])
	draw.Draw(small, bounds, picture, image.Point{}, draw.Src)
	return small
}
