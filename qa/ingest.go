package qa

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/provedby/provedby/generator/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// IngestRequest is a run with its reports, or a catalog alone.
type IngestRequest struct {
	Origin
	Progress
	Reports  []ReportFile `json:"reports,omitempty" maxItems:"10000"`
	Catalogs []ReportFile `json:"catalogs,omitempty" maxItems:"1000" doc:"The output of playwright test --list --reporter=json, or of vitest list --json."`
	SuiteIDs []string     `json:"suite_ids,omitempty" doc:"The suites that these reports hold whole. Their tests that the reports lack are taken as deleted."`
}

// ReportFile is a report of any format that provedby reads.
type ReportFile struct {
	Name    string `json:"name,omitempty" maxLength:"2000" doc:"The file's name, for messages."`
	Tier    string `json:"tier,omitempty" pattern:"^[A-Za-z0-9_-]*$" maxLength:"100" doc:"Default: that of the format."`
	Content string `json:"content,omitempty" doc:"The file's text."`
	Bytes   []byte `json:"content_base64,omitempty" doc:"In place of content, for a file that is not UTF-8."`
	Failure string `json:"failure,omitempty" maxLength:"2000" doc:"Why the run failed, where the report does not show it."`
}

// Ingested says what an ingest stored. It is on the disk by then.
type Ingested struct {
	ID        string `json:"id" doc:"The run's ID, or the catalog's."`
	Duplicate bool   `json:"duplicate" doc:"It was stored already, and nothing changed."`
	Branch    string `json:"branch"`
	Default   bool   `json:"default_branch" doc:"The branch is the default one, so the run counts for the verdicts."`
	Listed    int    `json:"listed" doc:"How many tests the catalogs list."`
	Run       *Run   `json:"run,omitzero" doc:"Absent for a catalog alone."`
}

// Ingest stores a run or a catalog, whole or not at all, and once however often
// it is sent.
func (s *Service) Ingest(ctx context.Context, req IngestRequest) (*Ingested, error) {
	in, err := s.readRequest(ctx, s.current.Load().source, req)
	if err != nil {
		return nil, err
	}
	return s.take(ctx, in)
}

// take is the one path by which results get into the store.
func (s *Service) take(ctx context.Context, in *intake) (out *Ingested, err error) {
	err = s.update(ctx, func(next *snapshot) error {
		r, added, err := s.append(ctx, next, in)
		if err != nil {
			return err
		}
		out = &Ingested{ID: r.id, Duplicate: !added, Branch: r.Branch, Default: r.Branch == next.defaultBranch}
		for _, listing := range in.catalogs {
			out.Listed += len(listing.Tests)
		}
		if !r.Listing {
			out.Run = new(r.summary())
		}
		return nil
	})
	return out, err
}

func (s *Service) readRequest(ctx context.Context, src *source, req IngestRequest) (*intake, error) {
	in := &intake{header: header{Origin: req.Origin, Progress: req.Progress, Starts: map[string]time.Time{}}, suites: req.SuiteIDs}
	files := slices.Concat(req.Reports, req.Catalogs)
	read, digests := make([]*report.Report, len(files)), make([]string, len(files))
	if err := parallel.Try(len(files), func(i int) (err error) {
		read[i], digests[i], err = files[i].read(i >= len(req.Reports))
		return err
	}); err != nil {
		return nil, err
	}
	for i, r := range read {
		if r.Listing {
			in.catalogs = append(in.catalogs, r)
			continue
		}
		in.reports = append(in.reports, r)
		// The newest counts, or one old file in a folder would date the fresh ones back.
		if started := files[i].startedAt(); req.StartedAt.IsZero() && started.After(in.Starts[r.Tier]) {
			if in.Starts[r.Tier] = started; started.After(in.StartedAt) {
				in.StartedAt = started
			}
		}
	}
	told := req.Status != "" || len(req.Jobs)+len(req.Workflows)+len(req.Artifacts)+len(req.GateEvents) > 0
	if !told && len(in.catalogs) == 0 && !hasResults(in.reports) {
		return nil, refuse(InvalidReport, "the run holds no test; send the reports of a run, or a catalog")
	}
	in.Listing, in.Timed = len(in.reports) == 0 && !told, !req.StartedAt.IsZero() && !req.FinishedAt.IsZero()
	if in.Branch = cmp.Or(branchName(in.Branch), src.defaultBranch); in.PullRequest != "" && in.Branch == src.defaultBranch {
		in.Branch = "pull/" + in.PullRequest
	}
	if in.CommittedAt.IsZero() {
		in.CommittedAt = committedAt(ctx, s.opts.Dir, in.Commit)
	}
	slices.Sort(digests)
	digests = slices.Compact(digests)
	in.digest = digestOf(digests, req.Progress, req.SuiteIDs)
	if in.key = runKey(in.Origin); in.CIRunID == "" {
		in.key = digestOf(in.Branch, in.Commit, digests)
		if len(digests) == 0 {
			in.key = digestOf(in.key, in.digest, in.StartedAt)
		}
	}
	return in, nil
}

// runKey holds the branch, so that no post can add to another branch's run.
func runKey(o Origin) string {
	return digestOf(o.Provider, o.CIRunID, max(o.Attempt, 1), o.Branch, o.Commit)
}

func hasResults(reports []*report.Report) bool {
	return slices.ContainsFunc(reports, func(r *report.Report) bool { return len(r.Tests)+len(r.Errors) > 0 })
}

func (f ReportFile) open() io.Reader {
	if f.Bytes != nil {
		return bytes.NewReader(f.Bytes)
	}
	return strings.NewReader(f.Content)
}

// read takes a catalog for one, whichever list it was sent in.
func (f ReportFile) read(catalog bool) (r *report.Report, digest string, err error) {
	name, tier := cmp.Or(f.Name, "report"), strings.ToLower(f.Tier)
	if tier == trace.TierReview {
		return nil, "", refuse(InvalidReport, "%s: the tier %s comes from text blocks and the reviews table; give the report another tier", name, tier)
	}
	if !catalog {
		r, err = report.Read(name, f.open())
		catalog = err == nil && r.Listing || report.Refused(err, report.CodeListing)
	}
	if catalog {
		if r, err = report.ReadCatalog(name, f.open()); err == nil && len(r.Errors) > 0 {
			return nil, "", refuse(InvalidReport, "%s: the runner could not list every test (%s); mend that, and list them again", name, clip(r.Errors[0].Message, 200))
		}
	}
	if err != nil {
		return nil, "", refuse(InvalidReport, "%s", strings.ReplaceAll(err.Error(), ": error: ", ": "))
	}
	r.SetTier(tier)
	r.Fail(f.Failure)
	sum := sha256.New()
	sum.Write([]byte(f.Failure))
	_, err = io.Copy(sum, io.LimitReader(f.open(), report.MaxSize)) // the limit keeps Copy from making the text a []byte whole
	return r, digestOf(sum.Sum(nil), r.Tier, catalog), err
}

func digestOf(parts ...any) string {
	sum := sha256.New()
	_ = json.MarshalWrite(sum, parts, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // plain data always encodes
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

// settle fills in the times that the sender left out. None may lie ahead, or
// its run would outrank all that follow it.
func (h *header) settle(now time.Time) {
	h.ReceivedAt = now.UTC()
	h.FinishedAt = cmp.Or(h.FinishedAt, h.StartedAt, now)
	h.StartedAt = cmp.Or(h.StartedAt, h.FinishedAt)
	maps.DeleteFunc(h.Starts, func(_ string, start time.Time) bool { return start.After(now) })
	for _, t := range []*time.Time{&h.CommittedAt, &h.StartedAt, &h.FinishedAt} {
		if *t = t.UTC(); t.After(now) {
			*t = h.ReceivedAt
		}
	}
}
