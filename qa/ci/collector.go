package ci

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"

	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/internal/github/rest"
)

const (
	// reportsMark is in the name of the artifact, or the artifact's folder, that
	// holds a job's reports and nothing else.
	reportsMark = "provedby-reports"
	// maxArtifact bounds one download and one report in it, and maxResults all
	// that one pipeline downloads and unpacks.
	maxArtifact = 256 << 20
	maxResults  = 1 << 30
	maxLinks    = 1000
)

var errTooLarge = fmt.Errorf("%w: they are over the limit of %d MiB an artifact, or %d MiB in all; "+
	"upload the reports by themselves, as %s", ErrUnusable, maxArtifact>>20, maxResults>>20, reportsMark)

// isMarked reports whether an artifact says that it holds reports.
func isMarked(name string) bool { return strings.Contains(name, reportsMark) }

func mayBeReport(name string) bool {
	return !strings.HasPrefix(path.Base(name), ".") && report.HasExtension(name)
}

// Results is what a pipeline left. A caller must not take a lack of reports for a pass.
type Results struct {
	// Reports have their format's tier, and paths as Options.Project has them.
	Reports   []*report.Report
	Artifacts []Artifact
}

// Artifact links to a file that a job kept.
type Artifact struct {
	Job  string `json:"job"`
	Path string `json:"path"`
	URL  string `json:"url"`
}

// collector gathers the results of one pipeline.
type collector struct {
	Results
	spent uint64
}

func (c *collector) link(job, name, address string) {
	if len(c.Artifacts) < maxLinks && (strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")) {
		c.Artifacts = append(c.Artifacts, Artifact{job, name, address})
	}
}

// spend counts bytes that are downloaded or unpacked against the limits.
func (c *collector) spend(size uint64) error {
	c.spent += size
	if size > maxArtifact || c.spent > maxResults {
		return errTooLarge
	}
	return nil
}

func (c *collector) download(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	req, err := http.NewRequestWithContext(rest.Unbounded(ctx), http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	resp, err := client.Do(req)
	if rest.IsNotFound(err) || rest.Status(err) == http.StatusGone {
		return nil, fmt.Errorf("%w: the artifact has expired, or was deleted", ErrUnusable)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.ContentLength > maxArtifact {
		return nil, errTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxArtifact+1)) // spend refuses that one byte more
	if err != nil {
		return nil, err
	}
	return data, c.spend(uint64(len(data)))
}

// read adds a report. A file that was not marked as one may be something else,
// such as coverage data, and is passed over unless it is cut off.
func (c *collector) read(name string, data []byte, marked bool) error {
	r, err := report.Read(name, bytes.NewReader(data))
	switch {
	case err != nil && (marked || report.Refused(err, report.CodeCutOff)):
		return fmt.Errorf("%w: %w", ErrUnusable, err)
	case err == nil && !r.Listing:
		c.Reports = append(c.Reports, r)
	}
	return nil
}
