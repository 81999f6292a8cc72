package report

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/provedby/provedby/generator/trace"
	"github.com/provedby/provedby/internal/parallel"
)

// Stdin is the name of the report on standard input.
const Stdin = "-"

// File is a report file that an argument names.
type File struct {
	// Name is the file as the user would write it, and Path opens it.
	Name, Path string
	// Tier is empty where the argument leaves it to the format.
	Tier string
}

// Load reads the reports that arguments of the form [TIER=]FILE name. FILE may be
// a glob, and is relative to dir. The error is a trace.Diagnostics that holds the
// faults of all of the files.
func Load(dir string, args []string) ([]*Report, error) {
	files, diags := Expand(dir, args)
	reports, err := ReadAll(files)
	more, _ := errors.AsType[trace.Diagnostics](err)
	diags = append(diags, more...)
	if err := diags.Err(); err != nil {
		return nil, err
	}
	return reports, nil
}

// ReadAll reads files in parallel. Its error is as that of Load.
func ReadAll(files []File) ([]*Report, error) {
	reports := make([]*Report, len(files))
	faults := make([]trace.Diagnostics, len(files))
	parallel.For(len(files), func(i int) {
		var err error
		reports[i], err = gather(files[i].Scan)
		faults[i], _ = errors.AsType[trace.Diagnostics](err)
	})
	if err := slices.Concat(faults...).Err(); err != nil {
		return nil, err
	}
	return reports, nil
}

// Expand lists the files that the arguments of Load name, each once.
func Expand(dir string, args []string) (files []File, diags trace.Diagnostics) {
	seen := map[File]bool{}
	for _, arg := range args {
		tier, pattern := cutTier(dir, arg)
		if tier == trace.TierReview {
			diags.Errorf("bad-tier", pattern, 0,
				"the tier %s comes from text blocks and the reviews table; give the report another tier", tier)
			continue
		}
		names, err := match(dir, pattern)
		if err != nil {
			diags.Errorf("no-report", pattern, 0, "%v", err)
		}
		for _, name := range names {
			file := File{Name: filepath.ToSlash(name), Path: inside(dir, name), Tier: tier}
			key := File{Path: file.Path, Tier: tier}
			if !seen[key] {
				seen[key] = true
				files = append(files, file)
			}
		}
	}
	return files, diags
}

// cutTier splits TIER=FILE, unless the whole is the name of a file.
func cutTier(dir, arg string) (tier, pattern string) {
	tier, pattern, ok := strings.Cut(arg, "=")
	if !ok || tier == "" || strings.ContainsAny(tier, `/\*?[{. `) {
		return "", arg
	}
	if _, err := os.Stat(inside(dir, arg)); err == nil {
		return "", arg
	}
	return strings.ToLower(tier), pattern
}

func inside(dir, name string) string {
	if name == Stdin {
		return name
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// match returns the one file of that name, or else those that fit it as a glob.
func match(dir, pattern string) ([]string, error) {
	_, err := os.Stat(inside(dir, pattern))
	if pattern == Stdin || (err == nil && pattern != "") {
		return []string{pattern}, nil
	}
	if !strings.ContainsAny(pattern, "*?[{") {
		return nil, errors.New("there is no such report; run the tests first, or correct the path")
	}
	base, rest := doublestar.SplitPattern(filepath.ToSlash(pattern))
	folder := os.DirFS(inside(dir, filepath.FromSlash(base)))
	names, err := doublestar.Glob(folder, rest, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	if err != nil {
		return nil, fmt.Errorf("this is no valid pattern (%w); close its brackets", err)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, noteSuffix) })
	if len(names) == 0 {
		return nil, errors.New("no report matches this pattern; run the tests first, or correct the pattern")
	}
	slices.Sort(names)
	for i, name := range names {
		names[i] = filepath.Join(base, name)
	}
	return names, nil
}

// Scan opens the file and reads it as the function Scan does.
func (f File) Scan(emit func(*trace.Test)) (*Report, error) {
	in, err := f.open()
	if err != nil {
		return nil, refusal(f.Name, err)
	}
	defer func() { _ = in.Close() }()
	noted, err := f.NotedFailure()
	if err != nil {
		return nil, refusal(f.Name, err)
	}
	r := reader{Report: &Report{Name: f.Name}, tier: f.Tier, emit: emit}
	r.Fail(noted)
	return r.run(in)
}

func (f File) open() (*os.File, error) {
	if f.Path == Stdin {
		return os.Stdin, nil
	}
	info, err := os.Stat(f.Path)
	if err == nil && info.IsDir() {
		folder := strings.TrimSuffix(f.Name, "/")
		return nil, fmt.Errorf("this is a folder; name the reports in it, as in '%s/*.xml'", folder)
	}
	if err == nil && info.Size() > MaxSize {
		return nil, errSize
	}
	in, err := os.Open(f.Path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("the report cannot be opened (%w); check the file", cause.Err)
	}
	return in, err
}
