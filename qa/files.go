package qa

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/provedby/provedby/generator/report"
)

// ReadFiles reads the reports that arguments of the form [TIER=]FILE name, for
// an IngestRequest. It also returns when the last of them was written.
func ReadFiles(dir string, args []string) (files []ReportFile, written time.Time, err error) {
	sources, diags := report.Expand(dir, args)
	if err := diags.Err(); err != nil {
		return nil, written, err
	}
	for _, source := range sources {
		data, at, err := readSource(source)
		if err != nil {
			return nil, written, fmt.Errorf("read the report %s: %w", source.Name, err)
		}
		if at.After(written) {
			written = at
		}
		file := ReportFile{Name: source.Name, Tier: source.Tier, Bytes: data}
		if file.Failure, err = source.NotedFailure(); err != nil {
			return nil, written, fmt.Errorf("read the report %s: %w", source.Name, err)
		}
		if utf8.Valid(data) {
			file.Content, file.Bytes = string(data), nil
		}
		files = append(files, file)
	}
	return files, written, nil
}

func readSource(source report.Source) (data []byte, written time.Time, err error) {
	if source.Path == report.Stdin {
		data, err = io.ReadAll(io.LimitReader(os.Stdin, report.MaxSize+1))
		return data, time.Now(), err
	}
	info, err := os.Stat(source.Path)
	if err == nil && info.Size() > report.MaxSize {
		err = fmt.Errorf("it is over the limit of %d MiB; split the run into several reports", report.MaxSize>>20)
	}
	if err != nil {
		return nil, written, err
	}
	data, err = os.ReadFile(source.Path)
	return data, info.ModTime(), err
}

// startPattern matches the start of a run in the reports of Jest, Vitest,
// Playwright, go test and CTRF, and in JUnit XML.
var startPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:"(?:startTime|start|Time)":\s*|<testsuites?\s[^>]*\btimestamp=)"?(\d{13}|\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)?)`)
})

// startedAt returns when the report says that its run began, or zero. A file's
// own time says less, since a download or a copy resets it.
func (f ReportFile) startedAt() time.Time {
	const end = 4 << 10 // Playwright has it last, and the others first
	text := f.Content
	m := startPattern().FindStringSubmatch(text[:min(len(text), end)] + "\n" + text[max(0, len(text)-end):])
	if m == nil {
		return time.Time{}
	}
	if millis, err := strconv.ParseInt(m[1], 10, 64); err == nil {
		return time.UnixMilli(millis)
	}
	zoned, _ := time.Parse(time.RFC3339, m[1]) // one of the two fits, or the time is unknown
	local, _ := time.ParseInLocation("2006-01-02T15:04:05", m[1], time.Local)
	return cmp.Or(zoned, local)
}

// given is the run of the reports that the service was started with.
type given struct {
	key   string
	run   uint32
	tiers []string
}

// givenKey changes whenever one of those reports is written.
func (s *Service) givenKey() (key string, err error) {
	sources, diags := report.Expand(s.opts.Dir, s.opts.Reports)
	for _, source := range sources {
		info, err := os.Stat(source.Path)
		if err != nil {
			return "", fmt.Errorf("%w; give --report a file", err)
		}
		key = digestOf(key, source, info.Size(), info.ModTime().UnixNano())
	}
	return key, diags.Err()
}

// storeGiven stores those reports, unless their files are as they were.
func (s *Service) storeGiven(ctx context.Context, next *snapshot) (*given, error) {
	if len(s.opts.Reports) == 0 {
		return nil, nil //nolint:nilnil // none is given
	}
	key, err := s.givenKey()
	if err != nil {
		return nil, err
	}
	r := next.ledger.run("r" + key)
	if r == nil {
		files, written, err := ReadFiles(s.opts.Dir, s.opts.Reports)
		if err != nil {
			return nil, err
		}
		req := IngestRequest{Origin: LocalOrigin(ctx, s.opts.Dir, files, s.opts.Getenv), Reports: files}
		req.FinishedAt = written
		in, err := s.readRequest(ctx, next.source, req)
		if err != nil {
			return nil, err
		}
		in.key, in.CIRunID = key, ""
		if r, _, err = s.append(ctx, next, in); err != nil {
			return nil, err
		}
	}
	g := &given{key: key, run: r.number}
	for _, result := range r.results {
		if tier := next.ledger.definitions[result.Definition].Tier; !slices.Contains(g.tiers, tier) {
			g.tiers = append(g.tiers, tier)
		}
	}
	return g, nil
}
