package publish

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/provedby/provedby/generator/project"
	"github.com/provedby/provedby/generator/site"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/git"
)

const (
	// NoVersion, as a job's version, passes over the tags at HEAD.
	NoVersion = "none"
	// versionName is the file that marks a site at the top of the branch as having a version.
	versionName = ".provedby-version"
)

// releaseList is the page that lists the releases, with the files that it needs.
var releaseList = Channel{Name: site.ReleasesFolder}

// release is the publishing of a release that has a version.
type release struct {
	*publisher
	project *project.Project
	// work is a folder for its sites, and kept is the folder of the one that goes below v/.
	work, kept string
	own        record
	// hasTop says that the site for the top of the branch is made too.
	hasTop bool
	// notes are for the user, and are those of the last attempt.
	notes []string
}

// chooseVersion returns the job's version, else the highest among the tags at HEAD, else nil.
func (p *publisher) chooseVersion(ctx context.Context) (*version, error) {
	if p.channel != Release || p.Version == NoVersion {
		return nil, nil
	}
	if p.Version != "" {
		v, err := parseVersion(p.Version)
		return &v, err
	}
	tags, err := p.branch.tagsAtHead(ctx)
	versions := parseVersions(tags)
	if len(versions) > 0 {
		return new(latestOf(versions)), err
	}
	if len(tags) > 0 {
		p.Remark("note: the tag %s is no version, so the site only replaces /; to keep it too, add --version", tags[0])
	}
	return nil, err
}

// siteRelease is the version as a site knows it.
func (v version) siteRelease() *site.Release {
	return &site.Release{Version: v.name, Key: v.key, Prerelease: v.pre != ""}
}

// push publishes the release. Which one is the latest is worked out on each new tip,
// so two that are published at once end as if one had come after the other.
func (r *release) push(ctx context.Context, v version) (*Result, error) {
	source := r.branch.source
	r.own = record{Version: v.name, Commit: source.Head, Verdicts: trace.Tally(r.project.Requirements), parsed: v}
	if source.Head != "" {
		date, err := git.Run(ctx, source.Top, "log", "-1", "--no-show-signature", "--format=%cs", source.Head)
		if err != nil {
			return nil, err
		}
		r.own.Date = date
	}
	result, err := r.branch.update(ctx, r.branch.message(Channel{Name: Release.Name, Version: v.name}), r.edits)
	if err != nil {
		return nil, err
	}
	for _, note := range r.notes {
		r.Remark("note: %s", note)
	}
	return result, nil
}

// edits returns what the release changes on the fetched tip.
func (r *release) edits(ctx context.Context) ([]edit, error) {
	r.notes = nil
	records, err := r.branch.records(ctx)
	if err != nil {
		return nil, err
	}
	records = r.addOwn(records)
	latest, err := r.latest(ctx, records)
	if err != nil {
		return nil, err
	}
	listFolder, err := r.buildList(records, latest)
	if err != nil {
		return nil, err
	}
	folders := map[Channel]string{r.channel: r.kept, releaseList: listFolder}
	r.out.Channels = []Channel{r.channel}
	r.out.Latest = latest.key == r.own.parsed.key
	if r.out.Latest {
		folders[Release], err = r.makeTop()
		if err != nil {
			return nil, err
		}
	}
	r.noteTop(latest)
	var edits []edit
	for channel, folder := range folders {
		files, err := r.branch.readSite(channel, os.DirFS(folder))
		if err != nil {
			return nil, err
		}
		edits = append(edits, edit{channel, files})
	}
	return edits, nil
}

// addOwn returns the records with the release's own, the highest first. A release that
// is published again keeps its folder, however its version is spelled this time.
func (r *release) addOwn(records []record) []record {
	own := r.own
	i := slices.IndexFunc(records, func(other record) bool { return other.parsed.key == own.parsed.key })
	if i >= 0 {
		earlier := records[i]
		own.Version = earlier.Version
		if earlier.Commit != "" && earlier.Commit != own.Commit {
			r.notef("this replaces the release %s, which was published from the commit %.12s", own.Version, earlier.Commit)
		}
		records = slices.Delete(records, i, i+1)
	}
	r.channel.Version = own.Version
	records = append(records, own)
	slices.SortStableFunc(records, func(a, b record) int { return compareVersions(b.parsed, a.parsed) })
	return records
}

// topHasNoVersion reports whether the fetched tip has a release that was published with no version.
func (r *release) topHasNoVersion() bool {
	return r.branch.files[listName] != "" && r.branch.files[versionName] == ""
}

// latest returns the version that belongs at the top of the branch. A site that is there
// with no version is taken for that of the remote's highest tag, and for no pre-release.
func (r *release) latest(ctx context.Context, records []record) (version, error) {
	var versions []version
	for _, record := range records {
		versions = append(versions, record.parsed)
	}
	if !r.topHasNoVersion() {
		return latestOf(versions), nil
	}
	tags, err := r.branch.remoteTags(ctx)
	if err != nil {
		return version{}, fmt.Errorf("list the remote's tags: %w", err)
	}
	latest := latestOf(append(versions, parseVersions(tags)...))
	if latest.pre != "" {
		return version{}, nil
	}
	return latest, nil
}

func (r *release) noteTop(latest version) {
	switch {
	case r.out.Latest && r.topHasNoVersion():
		r.notef("this replaces the site at /, which has no version; the commit %.12s of %s keeps it",
			r.branch.tip, r.Branch)
	case r.out.Latest:
	case r.own.parsed.pre != "":
		r.notef("/ stays as it is, since %s is a pre-release", r.own.Version)
	default:
		r.notef("/ stays as it is, since %s is higher than %s", latest.name, r.own.Version)
	}
}

func (r *release) notef(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// makeTop makes the site for the top of the branch, once, and returns its folder.
func (r *release) makeTop() (string, error) {
	top := filepath.Join(r.work, "top")
	if r.hasTop {
		return top, nil
	}
	if err := site.CopyForTop(*r.own.parsed.siteRelease(), r.kept, top); err != nil {
		return "", err
	}
	r.hasTop = true
	return top, os.WriteFile(filepath.Join(top, versionName), []byte(r.own.Version+"\n"), 0o666)
}

// buildList builds the list of releases, and returns its folder.
func (r *release) buildList(records []record, latest version) (string, error) {
	folder, err := os.MkdirTemp(r.work, "list-")
	if err != nil {
		return "", err
	}
	var listed []site.ListedRelease
	for _, record := range records {
		entry := site.ListedRelease{
			Release: *record.parsed.siteRelease(), Latest: record.parsed.key == latest.key,
			Commit: record.Commit, Date: record.Date, Verdicts: record.Verdicts,
		}
		entry.Version = record.Version
		listed = append(listed, entry)
	}
	err = site.WriteReleases(r.project, listed, folder)
	if err != nil {
		return "", err
	}
	data, err := encodeRecords(records)
	if err != nil {
		return "", err
	}
	return folder, os.WriteFile(filepath.Join(folder, recordsName), data, 0o666)
}
