package publish

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/provedby/provedby/internal/git"
)

// scratch is a temporary bare repository that reaches the remote as the user's
// own does. All fetching and committing happens here, so that a kill at any
// moment leaves no lock, ref, object or shallow mark in the user's.
type scratch struct {
	// source is the user's repository. Git runs at its top, so that a relative remote means what it does to the user.
	source git.Repo
	gitDir string
	env    []string
	url    string
}

const scratchRemote = "provedby-pages"

// settings keep the scratch repository quiet, exact about names, and quick.
// Level 3 compresses pages in half the time of the default, to a sixth more bytes.
var settings = []string{
	"gc.auto\n0", "maintenance.auto\nfalse", "core.ignoreCase\nfalse", "core.hooksPath\n" + os.DevNull,
	"fastimport.unpackLimit\n0", "pack.compression\n3", "push.followTags\nfalse", "push.negotiate\nfalse",
}

// locating are the variables with which a hook points git at the user's repository.
var locating = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_QUARANTINE_PATH",
}

func newScratch(ctx context.Context, dir, remote string) (_ *scratch, err error) {
	source, err := git.Open(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("%w; publish from a git repository that has a remote", err)
	}
	s := &scratch{source: source}
	if s.url, err = remoteURL(ctx, dir, remote); err != nil {
		return nil, err
	}
	if s.gitDir, err = os.MkdirTemp("", "provedby-pages-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.close())
		}
	}()
	if s.gitDir, err = filepath.Abs(s.gitDir); err != nil {
		return nil, err
	}
	s.env = []string{"GIT_DIR=" + s.gitDir}
	if _, err := s.run(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+source.ObjectFormat); err != nil {
		return nil, err
	}
	access, err := s.accessSettings(ctx, remote)
	if err != nil {
		return nil, err
	}
	if s.isLocal() && !slices.ContainsFunc(access, func(setting string) bool { return strings.Contains(setting, ".uploadpack\n") }) {
		// Hosts leave out content on request. A repository on disk does so only when told.
		access = append(access, "remote."+scratchRemote+".uploadpack\ngit -c uploadpack.allowFilter=true upload-pack")
	}
	s.configure(slices.Concat(access, settings, []string{"remote." + scratchRemote + ".url\n" + s.url}))
	return s, nil
}

func (s *scratch) isLocal() bool {
	return strings.HasPrefix(s.url, "file://") || filepath.IsAbs(s.url) || !strings.Contains(s.url, ":")
}

// remoteURL is where a push to the remote goes. The branch is fetched from there too.
func remoteURL(ctx context.Context, dir, remote string) (string, error) {
	if url, err := git.Run(ctx, dir, "remote", "get-url", "--push", "--", remote); err == nil {
		return url, nil
	}
	path := remote
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, remote)
	}
	if _, err := os.Stat(path); err == nil && remote != "" {
		return filepath.Abs(path)
	}
	if strings.Contains(remote, ":") {
		return git.Run(ctx, dir, "ls-remote", "--get-url", "--", remote)
	}
	return "", fmt.Errorf("the repository has no remote %q; add it with `git remote add`, or name another with --remote", remote)
}

var accessKey = regexp.MustCompile(`^(?:(?:http|credential|ssh|protocol|user|committer)\.|core\.(?:sshcommand|askpass|gitproxy)\n)`)

// accessSettings lists the settings for identity and access that hold in the
// user's repository alone, as actions/checkout's token does. Global ones are
// left out: given twice, an extra header would be sent twice.
func (s *scratch) accessSettings(ctx context.Context, remote string) ([]string, error) {
	own, err := git.Run(ctx, s.source.Top, "config", "--list", "--null", "--show-origin")
	if err != nil {
		return nil, err
	}
	common, err := s.run(ctx, "config", "--list", "--null", "--show-origin")
	if err != nil {
		return nil, err
	}
	var access []string
	for pair := range slices.Chunk(strings.Split(own, "\x00"), 2) {
		if len(pair) < 2 || strings.Contains(common, strings.Join(pair, "\x00")+"\x00") {
			continue
		}
		if accessKey.MatchString(pair[1]) {
			access = append(access, pair[1])
		}
		for _, key := range []string{".proxy\n", ".uploadpack\n", ".receivepack\n"} {
			if value, ok := strings.CutPrefix(pair[1], "remote."+remote+key); ok {
				access = append(access, "remote."+scratchRemote+key+value)
			}
		}
	}
	return access, nil
}

// configure hands git each "key\nvalue" in its environment, so that no token
// reaches the disk or a command line.
func (s *scratch) configure(settings []string) {
	n, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // unset is 0
	for _, setting := range settings {
		key, value, hasValue := strings.Cut(setting, "\n")
		if !hasValue {
			value = "true"
		}
		s.env = append(s.env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value))
		n++
	}
	s.env = append(s.env, fmt.Sprint("GIT_CONFIG_COUNT=", n))
}

func (s *scratch) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := git.Command(ctx, s.source.Top, args...)
	cmd.Env = slices.DeleteFunc(cmd.Env, func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return slices.Contains(locating, name)
	})
	cmd.Env = append(cmd.Env, s.env...)
	cmd.WaitDelay = 5 * time.Second // a shared ssh connection outlives git, and holds its pipes
	return cmd
}

func (s *scratch) run(ctx context.Context, args ...string) (string, error) {
	out, err := git.Output(s.command(ctx, args...))
	if errors.Is(err, exec.ErrWaitDelay) {
		return out, nil
	}
	return out, err
}

// fastImport stores what write describes. Unlike `git add`, it knows no ignore
// rule, attribute, filter or line-ending setting.
func (s *scratch) fastImport(ctx context.Context, write func(*bufio.Writer) error) (string, error) {
	r, w := io.Pipe()
	go func() {
		buffer := bufio.NewWriterSize(w, 64<<10)
		err := write(buffer)
		if err == nil {
			_, _ = buffer.WriteString("done\n") // Flush has the error
			err = buffer.Flush()
		}
		w.CloseWithError(err)
	}()
	cmd := s.command(ctx, "fast-import", "--quiet", "--done", "--force", "--depth=0")
	cmd.Stdin = r
	out, err := git.Output(cmd)
	return out, errors.Join(err, r.Close())
}

func (s *scratch) close() error { return os.RemoveAll(s.gitDir) }
