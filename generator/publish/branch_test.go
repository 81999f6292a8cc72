package publish_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/provedby/provedby/generator/publish"
	"github.com/provedby/provedby/internal/git/gitfs"
	"github.com/provedby/provedby/internal/gittest"
)

type files = map[string]string

// world is a user's repository and its bare remote.
type world struct {
	*testing.T
	dir, remote string
	options     publish.Options
}

func newWorld(t *testing.T) *world {
	w := &world{
		T:       t,
		dir:     gittest.New(t),
		remote:  t.TempDir(),
		options: publish.Options{Remote: "origin", Branch: "gh-pages"},
	}
	gittest.Commit(t, w.dir, files{"README": "source"})
	gittest.Run(t, w.remote, "init", "--bare", "--initial-branch=main")
	gittest.Run(t, w.dir, "remote", "add", "origin", w.remote)
	gittest.Run(t, w.dir, "push", "origin", "main")
	return w
}

func (w *world) open() *publish.Branch {
	w.Helper()
	b, err := publish.Open(w.Context(), w.dir, w.options)
	if err != nil {
		w.Fatal(err)
	}
	w.Cleanup(func() {
		if err := b.Close(); err != nil {
			w.Error(err)
		}
	})
	return b
}

func siteOf(pages files) fstest.MapFS {
	site := fstest.MapFS{}
	for name, text := range pages {
		site[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return site
}

func (w *world) publish(channel publish.Channel, pages files) *publish.Result {
	w.Helper()
	result, err := w.open().Publish(w.Context(), channel, siteOf(pages))
	if err != nil {
		w.Fatal(err)
	}
	return result
}

func (w *world) wantRefusal(channel publish.Channel, site fs.FS, want string) (message string) {
	w.Helper()
	before := gittest.Run(w, w.remote, "for-each-ref")
	_, err := w.open().Publish(w.Context(), channel, site)
	if err == nil || !strings.Contains(err.Error(), want) {
		w.Errorf("Publish = %v, want an error with %q", err, want)
	}
	if gittest.Run(w, w.remote, "for-each-ref") != before {
		w.Error("the branch moved")
	}
	return fmt.Sprint(err)
}

// byHand commits to the branch as someone else would.
func (w *world) byHand(pages files) {
	w.Helper()
	clone := w.TempDir()
	gittest.Run(w, clone, "clone", "--branch=gh-pages", w.remote, ".")
	gittest.Commit(w, clone, pages)
	gittest.Run(w, clone, "push")
}

func contents(t *testing.T, fsys fs.FS) files {
	t.Helper()
	got := files{}
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == ".provedby-files" {
			return err
		}
		data, err := fs.ReadFile(fsys, name)
		got[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func (w *world) wantBranch(want files) {
	w.Helper()
	gittest.Run(w, w.remote, "fsck", "--strict")
	branch, err := gitfs.Open(w.Context(), w.remote, "gh-pages")
	if err != nil {
		w.Fatal(err)
	}
	defer func() { _ = branch.Close() }()
	want[".nojekyll"] = ""
	if diff := cmp.Diff(contents(w.T, branch), want); diff != "" {
		w.Errorf("the branch (-got +want):\n%s", diff)
	}
}

func TestATierReplacesItselfAndNothingElse(t *testing.T) {
	t.Attr("requirement", "PB-PUB-001")
	t.Attr("requirement", "PB-PUB-002")
	w := newWorld(t)
	for _, channel := range []publish.Channel{publish.Preview(1), publish.Preview(10), publish.Dev, publish.Release} {
		w.publish(channel, files{"index.html": "old", "gone.html": "old"})
	}
	w.byHand(files{"CNAME": "docs.example.org", "talks/a.pdf": "theirs", "dev/notes.txt": "theirs"})
	w.publish(publish.Release, files{"index.html": "release", "CNAME": "other.example.org", "talks/b.html": "release"})
	w.publish(publish.Release, files{"index.html": "release"})
	w.publish(publish.Dev, files{"index.html": "dev"})
	w.publish(publish.Preview(1), files{"index.html": "one"})
	w.wantBranch(files{
		"CNAME": "docs.example.org", "talks/a.pdf": "theirs", "dev/notes.txt": "theirs",
		"index.html": "release", "dev/index.html": "dev", "pr/1/index.html": "one",
		"pr/10/index.html": "old", "pr/10/gone.html": "old",
	})
}

func TestAnEditedListReachesNoOtherTier(t *testing.T) {
	w := newWorld(t)
	w.publish(publish.Dev, files{"index.html": "dev"})
	w.byHand(
		files{"CNAME": "a", "old.html": "old", ".provedby-files": "old.html\r\ndev/index.html\r\ndev\r\nCNAME\r\n\r\n"},
	)
	w.publish(publish.Release, files{"index.html": "release"})
	w.wantBranch(files{"CNAME": "a", "index.html": "release", "dev/index.html": "dev"})
}

func TestMovingFromAnotherTool(t *testing.T) {
	t.Attr("requirement", "PB-PUB-002")
	w := newWorld(t)
	w.publish(publish.Preview(9), files{"index.html": "nine"})
	w.byHand(
		files{
			"index.html":      "theirs",
			"talks/a.pdf":     "theirs",
			"dev/index.html":  "theirs",
			"dev/app.js":      "theirs",
			"pr/3/index.html": "theirs",
		},
	)
	w.wantRefusal(publish.Release, siteOf(files{"talks": "ours"}), "talks/a.pdf on gh-pages")
	w.wantRefusal(publish.Release, siteOf(files{"index.html/a": "ours"}), "index.html on gh-pages")
	for _, channel := range []publish.Channel{publish.Release, publish.Dev} {
		result, name := w.publish(channel, files{"index.html": "ours"}), channel.Folder()+"index.html"
		if i := slices.IndexFunc(
			result.Changes,
			func(c publish.Change) bool { return c.Foreign },
		); i < 0 ||
			result.Changes[i].Path != name {
			t.Errorf("the changes %v do not say that %s was another's", result.Changes, name)
		}
		if kept := gittest.Run(t, w.remote, "show", result.Previous+":"+name); kept != "theirs" {
			t.Errorf("the history has %q for %s", kept, name)
		}
	}
	w.wantBranch(files{
		"index.html": "ours", "talks/a.pdf": "theirs", "dev/index.html": "ours", "dev/app.js": "theirs",
		"pr/3/index.html": "theirs", "pr/9/index.html": "nine",
	})
}

func TestAFileAndAFolderSwapPlaces(t *testing.T) {
	w := newWorld(t)
	w.publish(publish.Release, files{"a": "file", "b/c": "in a folder"})
	w.publish(publish.Release, files{"a/c": "in a folder", "b": "file"})
	w.wantBranch(files{"a/c": "in a folder", "b": "file"})
}

func TestRefusesWhatTheBranchCannotHold(t *testing.T) {
	t.Attr("requirement", "PB-PUB-003")
	w := newWorld(t)
	for name, want := range map[string]string{
		"dev/index.html": "another channel", "pr/7/a.html": "another channel", "pr": "another channel",
		"a/.Git/config": "under that name", "a\nb": "under that name",
	} {
		w.wantRefusal(publish.Release, siteOf(files{name: "x"}), want)
	}
	w.wantRefusal(publish.Dev, fstest.MapFS{"a": {Mode: fs.ModeSymlink, Data: []byte("b")}}, "symbolic link")
}

func TestPushesTheBytesAsTheyAre(t *testing.T) {
	t.Attr("requirement", "PB-PUB-004")
	w := newWorld(t)
	home := t.TempDir()
	gittest.Write(t, home, files{
		"ignore":     "*\n",
		"attributes": "* text eol=crlf\n",
		"config": fmt.Sprintf(
			"[core]\nautocrlf=true\nignoreCase=true\nexcludesFile=%s/ignore\nattributesFile=%[1]s/attributes\n",
			filepath.ToSlash(home),
		),
	})
	site := files{
		"crlf.csv": "a\r\nb\r\n", "lf.csv": "a\nb\n", "LF.csv": "upper", "empty": "", "_x/\"größe\" \\1.png": "\x00\xff",
		".gitignore": "*\n", ".gitattributes": "* text=auto\n", "development.html": "done\n",
	}
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, "config"))
	w.publish(publish.Release, site)
	w.wantBranch(site)
}

func TestAnUnchangedSiteAndADryRunMakeNoCommit(t *testing.T) {
	t.Attr("requirement", "PB-PUB-006")
	w := newWorld(t)
	site := files{"same": "1", "changed": "1", "removed": "1"}
	first := w.publish(publish.Dev, site)
	if again := w.publish(publish.Dev, site); again.Commit != "" || len(again.Changes) != 0 {
		t.Errorf("the second publish = %v, want nothing", again)
	}
	w.options.DryRun = true
	var got []string
	for _, c := range w.publish(publish.Dev, files{"same": "1", "changed": "2", "added": "1"}).Changes {
		got = append(got, c.Action+" "+c.Path)
	}
	if want := []string{
		"change dev/.provedby-files",
		"add dev/added",
		"change dev/changed",
		"remove dev/removed",
	}; !slices.Equal(
		got,
		want,
	) {
		t.Errorf("dry run = %q, want %q", got, want)
	}
	if tip := gittest.Run(t, w.remote, "rev-parse", "gh-pages"); tip != first.Commit {
		t.Errorf("tip = %s, want %s", tip, first.Commit)
	}
}

func TestTwentyRacingPublishersAllLand(t *testing.T) {
	t.Attr("requirement", "PB-PUB-005")
	w := newWorld(t)
	gittest.Run(t, w.remote, "config", "receive.denyNonFastForwards", "true")
	want := files{}
	var publishers sync.WaitGroup
	for n := 1; n <= 20; n++ {
		want[fmt.Sprintf("pr/%d/index.html", n)] = fmt.Sprint(n)
		b := w.open()
		publishers.Go(func() {
			if _, err := b.Publish(t.Context(), publish.Preview(n), siteOf(files{"index.html": fmt.Sprint(n)})); err != nil {
				t.Errorf("publisher %d: %v", n, err)
			}
		})
	}
	publishers.Wait()
	w.wantBranch(want)
	if got := gittest.Run(t, w.remote, "rev-list", "--count", "gh-pages"); got != "20" {
		t.Errorf("the branch has %s commits, want 20", got)
	}
}

func TestARefusedPushEndsWithTheRemotesReason(t *testing.T) {
	w := newWorld(t)
	if err := os.WriteFile(
		filepath.Join(w.remote, "hooks", "pre-receive"),
		[]byte("#!/bin/sh\necho protected branch >&2\nexit 1\n"),
		0o777,
	); err != nil {
		t.Fatal(err)
	}
	w.wantRefusal(publish.Dev, siteOf(files{"a": "1"}), "protected branch")
}

func TestRemovesOnlyTheNamedPreviews(t *testing.T) {
	t.Attr("requirement", "PB-PUB-009")
	w := newWorld(t)
	if result, err := w.open().Remove(t.Context(), publish.Preview(1)); err != nil || result.Commit != "" {
		t.Errorf("Remove with no branch = %v, %v, want nothing", result, err)
	}
	for _, n := range []int{10, 1, 2} {
		w.publish(publish.Preview(n), files{"index.html": "x"})
	}
	w.byHand(
		files{
			"pr/3/index.html": "older",
			"pr/1/app.js":     "older",
			"pr/index.html":   "theirs",
			"pr/04/a":         "theirs",
			"5/a":             "theirs",
		},
	)
	b := w.open()
	if got, err := b.Previews(
		t.Context(),
	); !slices.Equal(
		got,
		[]publish.Channel{publish.Preview(1), publish.Preview(2), publish.Preview(3), publish.Preview(10)},
	) {
		t.Errorf("Previews = %v, %v, want 1, 2, 3 and 10", got, err)
	}
	if _, err := b.Remove(t.Context(), publish.Preview(1), publish.Preview(2), publish.Preview(3)); err != nil {
		t.Fatal(err)
	}
	w.wantBranch(files{"pr/10/index.html": "x", "pr/index.html": "theirs", "pr/04/a": "theirs", "5/a": "theirs"})
}

func TestWritesNothingToAShallowCloneEvenFromAHook(t *testing.T) {
	t.Attr("requirement", "PB-PUB-007")
	w := newWorld(t)
	w.publish(publish.Dev, files{"a": "1"})
	w.dir = t.TempDir()
	gittest.Run(t, w.dir, "clone", "--no-local", "--depth=1", w.remote, ".")
	gittest.Write(t, w.dir, files{"README": "uncommitted", "staged": "x"})
	gittest.Run(t, w.dir, "add", "staged")
	before := contents(t, os.DirFS(w.dir))
	t.Run("hook", func(t *testing.T) {
		t.Setenv("GIT_DIR", filepath.Join(w.dir, ".git"))
		t.Setenv("GIT_WORK_TREE", w.dir)
		t.Setenv("GIT_OBJECT_DIRECTORY", filepath.Join(w.dir, ".git", "objects"))
		w.publish(publish.Dev, files{"b": "2"})
	})
	if diff := cmp.Diff(contents(t, os.DirFS(w.dir)), before); diff != "" {
		t.Errorf("the clone changed (-got +want):\n%s", diff)
	}
	w.wantBranch(files{"dev/b": "2"})
}

func TestFetchesNoHistoryAndNoOtherTier(t *testing.T) {
	t.Attr("requirement", "PB-PUB-008")
	w := newWorld(t)
	old := w.publish(publish.Release, files{"big": "release"})
	w.publish(publish.Dev, files{"a": "old", "b": "old"})
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	w.publish(publish.Dev, files{"a": "new"})
	scratch, _ := filepath.Glob(filepath.Join(temp, "provedby-pages-*"))
	if len(scratch) != 1 {
		t.Fatalf("scratch repositories = %v, want one", scratch)
	}
	fetched := gittest.Run(t, scratch[0], "cat-file", "--batch-all-objects", "--batch-check")
	for _, object := range []string{old.Commit, "gh-pages:big", "gh-pages~1:dev/a"} {
		if strings.Contains(fetched, gittest.Run(t, w.remote, "rev-parse", object)) {
			t.Errorf("%s was fetched", object)
		}
	}
}

func TestReachesTheRemoteAsTheRepositoryDoes(t *testing.T) {
	t.Attr("requirement", "PB-PUB-008")
	w := newWorld(t)
	gittest.Run(t, w.remote, "config", "uploadpack.allowFilter", "true")
	gitPath, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	backend := &cgi.Handler{
		Path: gitPath,
		Args: []string{"http-backend"},
		Env:  []string{"GIT_PROJECT_ROOT=" + w.remote, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=ci"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if !slices.Equal(r.Header["Authorization"], []string{"basic local"}) ||
			!slices.Equal(r.Header["X-Team"], []string{"global"}) {
			http.Error(rw, "forbidden", http.StatusForbidden)
			return
		}
		backend.ServeHTTP(rw, r)
	}))
	defer server.Close()
	home := t.TempDir()
	gittest.Write(t, home, files{
		"global": "[http]\nextraHeader = X-Team: global\n",
		"token":  fmt.Sprintf("[http %q]\nextraHeader = Authorization: basic local\n", server.URL+"/"),
	})
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, "global"))
	gittest.Run(t, w.dir, "remote", "set-url", "origin", strings.Replace(server.URL, "://", "://me:secret@", 1))
	if message := w.wantRefusal(publish.Dev, siteOf(files{"a": "1"}), "403"); strings.Contains(message, "secret") {
		t.Errorf("the error holds the password: %s", message)
	}

	// This is how actions/checkout stores its token.
	gittest.Run(
		t,
		w.dir,
		"config",
		"includeIf.gitdir:"+gittest.Run(t, w.dir, "rev-parse", "--absolute-git-dir")+".path",
		filepath.Join(home, "token"),
	)
	gittest.Run(t, w.dir, "remote", "set-url", "origin", server.URL)
	w.publish(publish.Dev, files{"a": "1"})
	w.publish(publish.Dev, files{"b": "2"})
	w.wantBranch(files{"dev/b": "2"})
}

func TestTakesARemoteByRelativePathFromASubfolder(t *testing.T) {
	w := newWorld(t)
	relative, err := filepath.Rel(w.dir, w.remote)
	if err != nil {
		t.Fatal(err)
	}
	gittest.Run(t, w.dir, "remote", "set-url", "origin", relative)
	gittest.Write(t, w.dir, files{"app/provedby.yaml": ""})
	w.dir = filepath.Join(w.dir, "app")
	w.publish(publish.Dev, files{"a": "by name"})
	w.options.Remote = filepath.Join("..", relative)
	w.publish(publish.Release, files{"a": "by path"})
	w.wantBranch(files{"dev/a": "by name", "a": "by path"})
}

func TestParseTier(t *testing.T) {
	for text, want := range map[string]string{"release": "", "dev": "dev/", "pr 7": "pr/7/", "pr #007": "pr/7/"} {
		if channel, err := publish.ParseChannel(text); err != nil || channel.Folder() != want {
			t.Errorf("ParseChannel(%q) = %q, %v, want %q", text, channel.Folder(), err, want)
		}
	}
	for _, text := range []string{"", "7", "pr", "pr 0", "pr -1", "pr ..", "pr 7/8", "dev 7", "prod"} {
		if channel, err := publish.ParseChannel(text); err == nil {
			t.Errorf("ParseChannel(%q) = %v, want an error", text, channel)
		}
	}
}

func TestASiteThatSeveralProcessesStoreArrivesWhole(t *testing.T) {
	t.Attr("requirement", "PB-PUB-004")
	w := newWorld(t)
	pages := files{"a.html": strings.Repeat("a", 33<<20), "b.html": "b", "c.html": "b"}
	w.publish(publish.Dev, pages)
	for name, text := range pages {
		got := gittest.Run(t, w.remote, "cat-file", "-s", "gh-pages:dev/"+name)
		if got != fmt.Sprint(len(text)) {
			t.Errorf("%s has %s bytes, want %d", name, got, len(text))
		}
	}
}
