package qa

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/provedby/provedby/generator/read/report"
	"github.com/provedby/provedby/qa/store"
)

// LocalRun returns the request that stores a run which has just taken place in the
// project's folder. The arguments have the form [TIER=]FILE. If the work tree has
// uncommitted changes, the run will count for it alone, while it is unchanged. If
// code was written after a report in that folder, the run is outdated. One from
// elsewhere may have been downloaded, and its time says nothing of this code.
func (opts Options) LocalRun(ctx context.Context, args []string) (req IngestRequest, err error) {
	sources, diags := report.Expand(opts.Dir, args)
	if err := diags.Err(); err != nil {
		return req, err
	}
	var codeAsOf, lastWritten time.Time
	for _, source := range sources {
		file, written, err := readFile(source)
		if err != nil {
			return req, fmt.Errorf("read the report %s: %w", source.Name, err)
		}
		req.Reports = append(req.Reports, file)
		if written.After(lastWritten) {
			lastWritten = written
		}
		if opts.holds(source) && (codeAsOf.IsZero() || written.Add(copyTime).Before(codeAsOf)) {
			codeAsOf = written.Add(copyTime)
		}
	}
	if opts.Getenv == nil {
		opts.Getenv = os.Getenv
	}
	req.Origin = opts.localOrigin(ctx, req.Reports, codeAsOf)
	req.FinishedAt = lastWritten
	return req, nil
}

// copyTime is how long it may take to copy or check out a project, which writes its
// code and the reports that it holds in any order.
const copyTime = 2 * time.Second

// holds reports whether a report is in the project's folder.
func (opts Options) holds(source report.File) bool {
	dir, _ := filepath.Abs(opts.Dir) // without a working folder, nothing could be read
	file, _ := filepath.Abs(source.Path)
	return source.Path != report.Stdin && strings.HasPrefix(file, dir+string(filepath.Separator))
}

func readFile(source report.File) (file ReportFile, written time.Time, err error) {
	in := os.Stdin
	if source.Path != report.Stdin {
		in, err = os.Open(source.Path)
		if err != nil {
			return file, written, err
		}
		defer func() { _ = in.Close() }() // it was only read
	}
	info, err := in.Stat()
	if err != nil {
		return file, written, err
	}
	if info.Size() > report.MaxSize {
		return file, written, fmt.Errorf(
			"it is over the limit of %d MiB; split the run into several reports", report.MaxSize>>20)
	}
	var text strings.Builder
	text.Grow(int(info.Size()))
	if _, err := io.Copy(&text, io.LimitReader(in, report.MaxSize+1)); err != nil {
		return file, written, err
	}
	file = ReportFile{Name: source.Name, Tier: source.Tier}
	if utf8.ValidString(text.String()) {
		file.Content = text.String()
	} else {
		file.Bytes = []byte(text.String())
	}
	if source.Path != report.Stdin {
		written = info.ModTime()
	}
	file.Failure, err = source.NotedFailure()
	return file, written, err
}

// givenKey changes whenever one of the reports that the service was started with is written.
func (s *Service) givenKey() (key string, err error) {
	sources, diags := report.Expand(s.opts.Dir, s.opts.Reports)
	for _, source := range sources {
		info, err := os.Stat(source.Path)
		if err != nil {
			return "", fmt.Errorf("%w; give --report a file", err)
		}
		key = store.Digest(key, source, info.Size(), info.ModTime().UnixNano())
	}
	return key, diags.Err()
}

// storeGiven stores those reports, unless their files are as they were.
func (s *Service) storeGiven(ctx context.Context, next *snapshot) error {
	key, err := s.givenKey()
	if err != nil || key == "" {
		return err
	}
	if next.ledger.Run("r"+key) == nil {
		req, err := s.opts.LocalRun(ctx, s.opts.Reports)
		if err != nil {
			return err
		}
		req.CIRunID = ""
		in, err := s.readRequest(ctx, next.projectState, req)
		if err != nil {
			return err
		}
		in.Key = key
		if _, _, err := s.take(ctx, next, in); err != nil {
			return err
		}
	}
	next.given = "r" + key
	return nil
}
