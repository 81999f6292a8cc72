package publish_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"github.com/provedby/provedby/generator"
	"github.com/provedby/provedby/generator/change"
	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/publish"
	"github.com/provedby/provedby/internal/gittest"
)

// newProject is a world whose project has one requirement, which is untested.
func newProject(t *testing.T) *world {
	for _, name := range []string{"GITHUB_TOKEN", "GH_TOKEN", "GITHUB_EVENT_PATH"} {
		t.Setenv(name, "") // those of a CI run that the tests may be in
	}
	w := newWorld(t)
	gittest.Commit(t, w.dir, files{
		"provedby.yaml":   "modules: [{module: app, matrix: app.md}]\n",
		"matrices/app.md": "| ID | Requirement |\n|---|---|\n| R-1 | It works. |\n",
	})
	return w
}

// job runs a job, and returns its remarks.
func (w *world) job(job publish.Job) (remarks string, err error) {
	job.Options = w.options
	job.Build = generator.Build
	job.Remark = func(format string, args ...any) { remarks += fmt.Sprintf(format+"\n", args...) }
	job.Load = func(context.Context) (*project.Project, *change.Change, error) {
		p, err := generator.Load(w.dir, generator.LoadOptions{})
		return p, nil, err
	}
	_, err = job.Run(w.Context(), w.dir)
	return remarks, err
}

func (w *world) release(version string) (remarks string) {
	w.Helper()
	remarks, err := w.job(publish.Job{Target: "release", Version: version})
	if err != nil {
		w.Fatal(err)
	}
	return remarks
}

func (w *world) page(name string) *goquery.Document {
	w.Helper()
	doc, err := goquery.NewDocumentFromReader(strings.NewReader(gittest.Run(w, w.remote, "show", "gh-pages:"+name)))
	if err != nil {
		w.Fatal(err)
	}
	return doc
}

func (w *world) id(name string) string { return gittest.Run(w, w.remote, "rev-parse", name) }

// wantReleases checks the banner at the top of the branch, and the list of releases.
func (w *world) wantReleases(banner, list string) {
	w.Helper()
	got := w.page("index.html").Find(".tier").Text()
	if strings.TrimSpace(got) != banner {
		w.Errorf("/ says %q, want %q", got, banner)
	}
	rows := w.page("v/index.html").Find(".releases h3").Map(func(_ int, row *goquery.Selection) string {
		w.id("gh-pages:v/" + row.Find("a").AttrOr("href", "none"))
		return row.Text()
	})
	if got := strings.Join(rows, ", "); got != list {
		w.Errorf("the list is %q, want %q", got, list)
	}
}

func (w *world) wantRemark(remarks, pattern string) {
	w.Helper()
	if !regexp.MustCompile(pattern).MatchString(remarks) {
		w.Errorf("the remarks are %q, want %q", remarks, pattern)
	}
}

func TestOnlyTheHighestReleaseIsAtTheTop(t *testing.T) {
	t.Attr("requirement", "PB-PUB-025, PB-PUB-026")
	w := newProject(t)
	w.release("1.10.0-rc.1")
	w.wantReleases("Release 1.10.0-rc.1", "1.10.0-rc.1 Latest Pre-release")
	w.release("v1.10.0")
	w.wantRemark(w.release("1.9.1"), "v1.10.0 is higher than 1.9.1")
	w.wantRemark(w.release("2.0.0-rc.1"), "is a pre-release")
	w.wantReleases("Release v1.10.0", "2.0.0-rc.1 Pre-release, v1.10.0 Latest, 1.10.0-rc.1 Pre-release, 1.9.1")
}

func TestPublishingAReleaseAgain(t *testing.T) {
	t.Attr("requirement", "PB-PUB-025")
	w := newProject(t)
	w.release("v1.0.0")
	before := w.id("gh-pages")
	w.wantRemark(w.release("v1.0.0"), "^$")
	if w.id("gh-pages") != before {
		t.Error("an unchanged release made a commit")
	}
	gittest.Commit(t, w.dir, files{"matrices/app.md": "| ID | Requirement |\n|---|---|\n| R-1 | A. |\n| R-2 | B. |\n"})
	w.wantRemark(w.release("1.0.0"), "replaces the release v1.0.0, which was published from the commit")
	w.wantReleases("Release 1.0.0", "v1.0.0 Latest")
	if got := w.page("v/index.html").Find("svg rect title").Text(); got != "v1.0.0: 2 untested" {
		t.Errorf("the chart shows %q, want the new count", got)
	}
}

func TestTheVersionIsTheHighestTagAtHead(t *testing.T) {
	t.Attr("requirement", "PB-PUB-025")
	w := newProject(t)
	gittest.Run(t, w.dir, "tag", "v9.0.0", "HEAD^")
	gittest.Run(t, w.dir, "tag", "nightly")
	w.wantRemark(w.release(""), "the tag nightly is no version")
	for _, tag := range []string{"v1", "v1.2", "v1.2.0", "v1.3.0-rc.1", "deploy-77"} {
		gittest.Run(t, w.dir, "-c", "user.name=A", "-c", "user.email=a@example.com", "tag", "--message=x", tag)
	}
	w.release(publish.NoVersion)
	if got := gittest.Run(t, w.remote, "ls-tree", "gh-pages", "v"); got != "" {
		t.Errorf("a release with no version wrote %s", got)
	}
	w.wantRemark(w.release(""), "replaces the site at /, which has no version")
	w.wantReleases("Release v1.2.0", "v1.2.0 Latest")
}

func TestATopWithNoVersionGivesWayOnlyToTheHighestTag(t *testing.T) {
	t.Attr("requirement", "PB-PUB-026")
	w := newProject(t)
	w.release("")
	w.release("2.0.0-rc.1")
	gittest.Run(t, w.remote, "tag", "v2.0.0", "main")
	w.wantRemark(w.release("1.9.1"), "v2.0.0 is higher")
	w.wantReleases("Release", "2.0.0-rc.1 Pre-release, 1.9.1")
	w.release("2.0.0")
	w.wantReleases("Release 2.0.0", "2.0.0 Latest, 2.0.0-rc.1 Pre-release, 1.9.1")
}

func TestReleasesThatRaceEndInOrder(t *testing.T) {
	t.Attr("requirement", "PB-PUB-026")
	w := newProject(t)
	var group sync.WaitGroup
	for _, version := range []string{"1.0.0", "3.0.0", "2.0.0"} {
		group.Go(func() {
			_, err := w.job(publish.Job{Target: "release", Version: version})
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	w.wantReleases("Release 3.0.0", "3.0.0 Latest, 2.0.0, 1.0.0")
}

func TestKeptReleasesOutliveEveryOtherPublish(t *testing.T) {
	t.Attr("requirement", "PB-PUB-027")
	w := newProject(t)
	w.release("1.0.0")
	first := w.id("gh-pages:v/1.0.0")
	w.release("2.0.0")
	all := w.id("gh-pages:v")
	for _, channel := range []publish.Channel{publish.Release, publish.Dev, publish.Preview(7)} {
		w.publish(channel, files{"index.html": "other"})
	}
	_, err := w.open().Remove(t.Context(), publish.Dev, publish.Preview(7))
	if err != nil {
		t.Fatal(err)
	}
	w.wantRefusal(publish.Release, siteOf(files{"v/index.html": "a module named v"}), "dev, pr and v")
	if w.id("gh-pages:v/1.0.0") != first || w.id("gh-pages:v") != all {
		t.Error("a kept release changed")
	}
}

func TestTheFoldersSayWhichReleasesThereAre(t *testing.T) {
	t.Attr("requirement", "PB-PUB-027")
	w := newProject(t)
	w.release("2.0.0")
	for text, want := range map[string]string{`{"format": 2}`: "a later provedby", `{"format": 1,`: "restore it"} {
		w.byHand(files{"v/releases.json": text})
		_, err := w.job(publish.Job{Target: "release", Version: "1.0.0"})
		w.wantRemark(fmt.Sprint(err), want)
	}
	w.byHand(files{"v/0.9/.provedby-files": "", "v/0.9/index.html": "", "v/releases.json": `{"format": 1, "releases": [
		{"version": "99.0.0"}, {"version": "0.9", "commit": "c0ffee", "date": "2026-01-31", "verdicts": {"verified": 3}}]}`})
	w.release("1.0.0")
	w.wantReleases("Release 2.0.0", "2.0.0 Latest, 1.0.0, 0.9")
	w.wantRemark(w.page("v/index.html").Find(".releases > li").Last().Text(), `(?s)2026-01-31 · c0ffee.*3 of 3`)
}
