package qa

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
	"github.com/provedby/provedby/qa/checkout"
	"github.com/provedby/provedby/qa/internal/lists"
	"github.com/provedby/provedby/qa/ledger"
	"github.com/provedby/provedby/qa/reply"
	"github.com/provedby/provedby/qa/store"
)

// IngestRequest is a run with its reports, or a catalog alone.
type IngestRequest struct {
	ledger.Origin
	ledger.Progress
	Reports  []ReportFile `json:"reports,omitempty" maxItems:"10000"`
	Catalogs []ReportFile `json:"catalogs,omitempty" maxItems:"1000" doc:"The JSON lists of Playwright or Vitest."`
	SuiteIDs []string     `json:"suite_ids,omitempty" doc:"The suites that these reports hold whole."`

	Prune bool `json:"prune,omitzero" doc:"All that it lacks of those suites, or else of its tiers, is deleted."`
}

// ReportFile is a report of any format that provedby reads.
type ReportFile struct {
	Name    string `json:"name,omitempty" maxLength:"2000" doc:"The file's name, for messages."`
	Tier    string `json:"tier,omitempty" pattern:"^[A-Za-z0-9_-]*$" maxLength:"100" doc:"Default: the format's."`
	Content string `json:"content,omitempty" doc:"The file's text."`
	Bytes   []byte `json:"content_base64,omitempty" doc:"In place of content, for a file that is not UTF-8."`
	Failure string `json:"failure,omitempty" maxLength:"2000" doc:"Why the run failed, where the report does not show it."`
}

// Ingested says what an ingest stored. It is on the disk by then.
type Ingested struct {
	ID        string `json:"id" doc:"The run's ID, or the catalog's."`
	Duplicate bool   `json:"duplicate" doc:"It was stored already, and nothing changed."`
	Branch    string `json:"branch"`
	Default   bool   `json:"default_branch" doc:"The branch is the default one."`
	Listed    int    `json:"listed" doc:"How many tests the catalogs list."`
	Run       *Run   `json:"run,omitzero" doc:"Absent for a catalog alone."`
}

// Ingest stores a run or a catalog, whole or not at all. A post that is sent twice is stored once.
func (s *Service) Ingest(ctx context.Context, req IngestRequest) (*Ingested, error) {
	in, err := s.readRequest(ctx, s.current.Load().projectState, req)
	if err != nil {
		return nil, err
	}
	r, added, err := s.storeIntake(ctx, in)
	if err != nil {
		return nil, err
	}
	out := &Ingested{ID: r.ID, Duplicate: !added, Branch: r.Branch, Default: r.Branch == s.current.Load().defaultBranch}
	for _, listing := range in.Catalogs {
		out.Listed += len(listing.Tests)
	}
	if !r.Listing {
		out.Run = new(summariseRun(r))
	}
	return out, nil
}

func (s *Service) storeIntake(ctx context.Context, in *ledger.Intake) (r *ledger.Run, added bool, err error) {
	// Evidence that was written just before the run arrived must not be taken for newer.
	if state := s.current.Load().projectState; state.evidenceState != evidenceState(state.project) {
		_ = s.Reload(ctx) // every answer tells of its error
	}
	err = s.update(ctx, func(next *snapshot) error {
		r, added, err = s.take(ctx, next, in)
		return err
	})
	return r, added, err
}

func (s *Service) readRequest(ctx context.Context, state *projectState, req IngestRequest) (*ledger.Intake, error) {
	in := &ledger.Intake{Suites: req.SuiteIDs, Prune: req.Prune}
	in.Origin = req.Origin
	in.Progress = req.Progress
	digests, err := readReports(in, req)
	if err != nil {
		return nil, err
	}
	told := req.Status != "" || len(req.Jobs)+len(req.Workflows)+len(req.Artifacts)+len(req.GateEvents) > 0
	if !told && len(in.Catalogs) == 0 && !ledger.HasResults(in.Reports) {
		return nil, reply.Refuse(reply.InvalidReport, "the run holds no test; send the reports of a run, or a catalog")
	}
	in.Listing = len(in.Reports) == 0 && !told
	in.Timed = !req.StartedAt.IsZero() && !req.FinishedAt.IsZero()
	in.Dirty = in.Dirty || in.WorkTree != nil
	in.Branch = cmp.Or(checkout.BranchName(in.Branch), state.defaultBranch)
	if in.PullRequest != "" && in.Branch == state.defaultBranch {
		in.Branch = "pull/" + in.PullRequest
	}
	if in.CommittedAt.IsZero() {
		in.CommittedAt = s.checkout.CommittedAt(ctx, in.Commit)
	}
	in.Digest = store.Digest(digests, req.Progress, req.SuiteIDs)
	if req.Prune {
		in.Digest += " prune"
	}
	switch {
	case in.CIRunID != "":
		in.Key = in.CIKey()
	case len(digests) == 0:
		in.Key = store.Digest(in.Branch, in.Commit, in.Digest, in.StartedAt)
	case in.Dirty:
		in.Key = store.Digest(in.Branch, in.Commit, digests, in.WorkTree)
	default:
		in.Key = store.Digest(in.Branch, in.Commit, digests)
	}
	if in.Outdated {
		in.Key = store.Digest(in.Key, "outdated") // the next run may well give the same reports
	}
	return in, nil
}

// readReports gives an intake the request's reports and catalogs, with their
// starts. It returns a digest of each.
func readReports(in *ledger.Intake, req IngestRequest) ([]string, error) {
	files := slices.Concat(req.Reports, req.Catalogs)
	reports := make([]*report.Report, len(files))
	digests := make([]string, len(files))
	err := parallel.Try(len(files), func(i int) (err error) {
		reports[i], digests[i], err = files[i].read(i >= len(req.Reports))
		return err
	})
	if err != nil {
		return nil, err
	}
	in.Starts = map[string]time.Time{}
	for _, r := range reports {
		if r.Listing {
			in.Catalogs = append(in.Catalogs, r)
			continue
		}
		in.Reports = append(in.Reports, r)
		// The newest counts, or one old file in a folder would date the fresh ones back.
		start := cmp.Or(req.StartedAt, r.Time)
		if start.After(in.Starts[r.Tier]) {
			in.Starts[r.Tier] = start
		}
		if start.After(in.StartedAt) {
			in.StartedAt = start
		}
	}
	return lists.Sorted(digests), nil
}

func (f ReportFile) open() io.Reader {
	if f.Bytes != nil {
		return bytes.NewReader(f.Bytes)
	}
	return strings.NewReader(f.Content)
}

// read takes a catalog for one, whichever list it was sent in.
func (f ReportFile) read(isCatalog bool) (r *report.Report, digest string, err error) {
	name, tier := cmp.Or(f.Name, "report"), strings.ToLower(f.Tier)
	if tier == trace.TierReview {
		return nil, "", reply.Refuse(reply.InvalidReport,
			"%s: the tier %s comes from text blocks and the reviews table; give the report another tier", name, tier)
	}
	if !isCatalog {
		r, err = report.Read(name, f.open())
		isCatalog = err == nil && r.Listing || report.Refused(err, report.CodeListing)
	}
	if isCatalog {
		r, err = report.ReadCatalog(name, f.open())
	}
	if err != nil {
		return nil, "", reply.Refuse(reply.InvalidReport, "%s", strings.ReplaceAll(err.Error(), ": error: ", ": "))
	}
	if isCatalog && len(r.Errors) > 0 {
		return nil, "", reply.Refuse(reply.InvalidReport,
			"%s: the runner could not list every test (%s); mend that, and list them again",
			name, reply.Clip(r.Errors[0].Message, 200))
	}
	r.SetTier(tier)
	r.Fail(f.Failure)
	sum := sha256.New()
	sum.Write([]byte(f.Failure))
	// The limit keeps Copy from making a second copy of the whole text.
	_, err = io.Copy(sum, io.LimitReader(f.open(), report.MaxSize))
	return r, store.Digest(sum.Sum(nil), r.Tier, isCatalog), err
}
