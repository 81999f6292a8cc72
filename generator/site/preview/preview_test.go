package preview_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/provedby/provedby/generator/site/preview"
	"github.com/provedby/provedby/internal/fixture"
)

const files = `
-- secret.txt --
hunter2
-- site/index.html --
<p>Home
-- site/app/index.html --
<p>App
-- site/app/data.txt --
Data
`

// serve returns a server of the site in files, and the site's folder.
func serve(t *testing.T) (*preview.Server, string) {
	dir := filepath.Join(fixture.Dir(t, files), "site")
	return preview.NewServer(dir), dir
}

func get(server http.Handler, url string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	server.ServeHTTP(response, httptest.NewRequest(http.MethodGet, url, nil))
	return response
}

func TestThePreviewServesItsFolderAsAStaticHostDoes(t *testing.T) {
	t.Attr("requirement", "PB-SITE-017")
	server, _ := serve(t)
	for _, tt := range []struct {
		name, path string
		status     int
		text       string
		reloads    bool
	}{
		{name: "the front page", path: "/", status: 200, text: "<p>Home", reloads: true},
		{name: "a folder's index", path: "/app/", status: 200, text: "<p>App", reloads: true},
		{name: "a file that is no page", path: "/app/data.txt", status: 200, text: "Data"},
		{name: "a page that a build may add", path: "/new.html", status: 404, text: "no such page", reloads: true},
		{name: "a missing file", path: "/new.txt", status: 404},
		{name: "a file above the folder", path: "/../secret.txt", status: 400},
		{name: "the script", path: "/.provedby/reload.js", status: 200, text: "EventSource"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			response := get(server, "http://localhost"+tt.path)
			body := response.Body.String()
			if response.Code != tt.status || !strings.Contains(body, tt.text) || strings.Contains(body, "hunter2") {
				t.Errorf("got %d %q, want %d with %q", response.Code, body, tt.status, tt.text)
			}
			if got := strings.Contains(body, `<script src="/.provedby/reload.js"`); got != tt.reloads {
				t.Errorf("it loads the script: %v, want %v", got, tt.reloads)
			}
			if got := response.Header().Get("Cache-Control"); response.Code == http.StatusOK && got != "no-store" {
				t.Errorf("Cache-Control is %q, want no-store", got)
			}
		})
	}
}

func TestThePreviewAnswersOnlyUnderALoopbackName(t *testing.T) {
	t.Attr("requirement", "PB-SITE-017")
	server, _ := serve(t)
	for url, want := range map[string]int{
		"http://localhost:8791/":                http.StatusOK,
		"http://127.0.0.1:8791/":                http.StatusOK,
		"http://[::1]:8791/":                    http.StatusOK,
		"http://other.example/":                 http.StatusForbidden,
		"http://localhost.other.example/":       http.StatusForbidden,
		"http://other.example/.provedby/builds": http.StatusForbidden,
	} {
		if got := get(server, url).Code; got != want {
			t.Errorf("%s: got %d, want %d", url, got, want)
		}
	}
}

func TestOpenPagesHearOfEachBuildAndItsFault(t *testing.T) {
	t.Attr("requirement", "PB-SITE-017")
	server, _ := serve(t)
	listening := httptest.NewServer(server)
	defer listening.Close()
	client := http.Client{Timeout: 10 * time.Second}
	response, err := client.Get(listening.URL + "/.provedby/builds")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	events := bufio.NewReader(response.Body)
	builds := map[string]bool{}
	expect := func(want preview.Outcome) {
		t.Helper()
		event, err := events.ReadString('\n')
		var got struct{ Build, Fault, Warnings string }
		err = errors.Join(err, json.Unmarshal([]byte(strings.TrimPrefix(event, "data: ")), &got))
		if err != nil || builds[got.Build] || got.Fault != want.Fault || got.Warnings != want.Warnings {
			t.Fatalf("got %q and %v, want a new build with %q", event, err, want)
		}
		builds[got.Build] = true
		if page := get(server, "http://localhost/").Body.String(); !strings.Contains(page, `data-build="`+got.Build+`"`) {
			t.Errorf("the page does not name its build: %s", page)
		}
		_, _ = io.CopyN(io.Discard, events, 1) // the empty line that ends an event
	}

	expect(preview.Outcome{})
	for _, outcome := range []preview.Outcome{{Fault: "a.md:1: error\n\nb.md:2: error"}, {Warnings: "a.md:1: warning"}} {
		server.Rebuild(func() preview.Outcome { return outcome })
		expect(outcome)
	}
}

func TestNoFileIsServedHalfBuilt(t *testing.T) {
	t.Attr("requirement", "PB-SITE-017")
	server, dir := serve(t)
	for _, name := range []string{"app/data.txt", "app/page.html"} {
		answer := make(chan string, 1)
		server.Rebuild(func() preview.Outcome {
			fixture.Write(t, dir, "-- "+name+" --\nHalf")
			go func() { answer <- get(server, "http://localhost/"+name).Body.String() }()
			time.Sleep(30 * time.Millisecond) // time enough for a request that does not wait
			fixture.Write(t, dir, "-- "+name+" --\nWhole")
			return preview.Outcome{}
		})
		if got := <-answer; !strings.HasPrefix(got, "Whole") {
			t.Errorf("%s: got %q, want the whole file", name, got)
		}
	}
}
