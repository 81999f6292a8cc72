package generator

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/provedby/provedby/internal/browsertest"
)

func TestInABrowser(t *testing.T) {
	out := changedShop(t)
	disk := onDisk(out)
	server := httptest.NewServer(http.StripPrefix("/pr/7", http.FileServer(http.Dir(out))))
	defer server.Close()
	served := server.URL + "/pr/7/"

	t.Run("PB-SITE-015: filter and search from disk", func(t *testing.T) {
		b := browsertest.New(t)
		shown := visible("tr[data-verdict]")
		b.Open(disk + "cart/evidence.html")
		b.Type(".filtered input", "CART days")
		b.Await(shown + ` === "R-4" && document.querySelector(".filtered output").value === "1 of 5 shown"`)
		b.Eval(`location.hash = "R-1"`)
		b.Await(shown + ` === "R-1,R-2,R-3,R-4,R-5"`)
		b.Type(".filtered select", "untested")
		b.Await(shown + ` === "R-3"`)

		for query, want := range map[string]string{
			"r-4": "cart/evidence.html#R-4", "cents apart": "money/evidence.html#M-1", "teapot": "help/returns.html",
			"outlives": "cart/evidence.html?test=1#R-4", "alert(2)": "cart/evidence.html?test=1#R-2",
			"build works": "shared-tests.html?test=1#pb-unlinked",
		} {
			b.Open(disk + "cart/guide.html")
			b.Type(".site-search input", query+"\n")
			b.Await(`document.querySelector("#pb-search li a")`)
			got := b.Eval(`[...document.querySelectorAll("#pb-search li a")].map((a) => a.getAttribute("href"))`)
			if got != want {
				t.Errorf("a search for %q finds %s, want %s", query, got, want)
			}
		}
		if faults := b.Faults(); len(faults) > 0 {
			t.Errorf("the console has errors: %v", faults)
		}
	})

	t.Run("PB-SITE-016: every page at both widths", func(t *testing.T) {
		b := browsertest.New(t)
		for width, scheme := range map[int64]string{1440: "light", 390: "dark"} {
			b.Resize(width, 900)
			emulate(b, "screen", scheme)
			for _, name := range []string{
				"index.html", "gaps.html", "changes.html", "about.html", "architecture.html", "search.html?q=cart",
				"shared-tests.html", "help/index.html",
				"help/returns.html", "cart/index.html", "cart/guide.html", "cart/evidence.html", "cart/api.html",
				"money/index.html", "money/api.html",
			} {
				b.Open(served + name)
				b.Audit()
			}
		}
		if faults := b.Faults(); len(faults) > 0 {
			t.Errorf("the console has errors: %v", faults)
		}
	})

	t.Run("PB-SITE-005: the demo runs", func(t *testing.T) {
		b := browsertest.New(t)
		b.Open(served + "cart/index.html")
		b.Await(`document.getElementById("container").textContent.trim() === "KETTLE,18"`)
	})

	t.Run("PB-SITE-011: artifacts stay out of the origin", func(t *testing.T) {
		b := browsertest.New(t)
		b.Open(served + "cart/evidence/R-2-chart.svg")
		b.Open(served + "cart/evidence/R-1-report.html")
		reached := b.Eval(`new Promise((done) => {
			addEventListener("message", (event) => done(event.data));
			const frame = document.querySelector("iframe");
			frame.replaceWith(frame.cloneNode());
		})`)
		if leak := b.Eval("localStorage.leak"); reached != "no" || leak != "undefined" {
			t.Errorf("an artifact reached the site: %s, %s", reached, leak)
		}
		want := read(t, out, "cart/evidence/R-1-report.html.txt")
		if got := b.Eval(`document.querySelector("iframe").srcdoc`); !strings.HasPrefix(got, want) {
			t.Errorf("the frame shows %q, want it to start with %q", got, want)
		}
		if !strings.Contains(read(t, out, "cart/evidence/R-1-report.html"), "&lt;script&gt;") {
			t.Error("the minifier has gone over the artifact, which takes quadratic time")
		}
	})
}
