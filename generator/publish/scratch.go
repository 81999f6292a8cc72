package publish

import (
	"context"
	"errors"
	"fmt"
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
	// source is the user's repository. Git runs at its top, so that a relative
	// remote means what it does to the user.
	source git.Repo
	gitDir string
	env    []string
	url    string
}

const (
	// scratchRemote is the remote's name in the scratch repository, and remoteKey starts its settings.
	scratchRemote = "provedby-pages"
	remoteKey     = "remote." + scratchRemote + "."
)

// setting is one line of git's configuration.
type setting struct{ key, value string }

// ownSettings keep the scratch repository quiet, exact about names, and quick.
var ownSettings = []setting{
	{"gc.auto", "0"},
	{"maintenance.auto", "false"},
	{"core.ignoreCase", "false"},
	{"core.hooksPath", os.DevNull},
	{"fastimport.unpackLimit", "0"},
	{"pack.compression", "3"}, // half the time of the default, for a sixth more bytes
	{"pack.window", "0"},      // a search for deltas between our packs would take longer than the build
	{"push.followTags", "false"},
	{"push.negotiate", "false"},
}

// locating are the variables with which a hook points git at the user's repository.
var locating = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_QUARANTINE_PATH",
}

func newScratch(ctx context.Context, dir, remote string) (*scratch, error) {
	source, err := git.Open(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("%w; publish from a git repository that has a remote", err)
	}
	s := &scratch{source: source}
	s.url, err = remoteURL(ctx, dir, remote)
	if err != nil {
		return nil, err
	}
	temporary, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	s.gitDir, err = os.MkdirTemp(temporary, "provedby-pages-")
	if err != nil {
		return nil, err
	}
	if err := s.initialize(ctx, remote); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// initialize makes gitDir a repository that can reach the remote.
func (s *scratch) initialize(ctx context.Context, remote string) error {
	s.env = []string{"GIT_DIR=" + s.gitDir}
	_, err := s.run(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+s.source.ObjectFormat)
	if err != nil {
		return err
	}
	settings, err := s.accessSettings(ctx, remote)
	if err != nil {
		return err
	}
	isUploadPack := func(entry setting) bool { return entry.key == remoteKey+"uploadpack" }
	if s.isLocal() && !slices.ContainsFunc(settings, isUploadPack) {
		// Hosts leave out content on request. A repository on disk must be told that it may.
		settings = append(settings, setting{remoteKey + "uploadpack", "git -c uploadpack.allowFilter=true upload-pack"})
	}
	s.configure(slices.Concat(settings, ownSettings, []setting{{remoteKey + "url", s.url}}))
	return nil
}

func (s *scratch) isLocal() bool {
	return strings.HasPrefix(s.url, "file://") || filepath.IsAbs(s.url) || !strings.Contains(s.url, ":")
}

// remoteURL is where a push to the remote goes. The branch is fetched from there too.
func remoteURL(ctx context.Context, dir, remote string) (string, error) {
	url, err := git.Run(ctx, dir, "remote", "get-url", "--push", "--", remote)
	if err == nil {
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
	return "", fmt.Errorf(
		"the repository has no remote %q; add it with `git remote add`, or name another with --remote", remote)
}

// accessKey matches the keys that bear on identity and access.
var accessKey = regexp.MustCompile(
	`^(?:(?:http|credential|ssh|protocol|user|committer)\.|core\.(?:sshcommand|askpass|gitproxy)$)`)

// accessSettings lists the settings for identity and access that hold in the
// user's repository alone, as actions/checkout's token does. Global ones are
// left out: given twice, an extra header would be sent twice.
func (s *scratch) accessSettings(ctx context.Context, remote string) ([]setting, error) {
	own, err := git.List(ctx, s.source.Top, "config", "--list", "--null", "--show-origin")
	if err != nil {
		return nil, err
	}
	common, err := s.run(ctx, "config", "--list", "--null", "--show-origin")
	if err != nil {
		return nil, err
	}
	var access []setting
	// Each setting is two entries: the file that it is from, and "key\nvalue".
	for pair := range slices.Chunk(own, 2) {
		if len(pair) < 2 || strings.Contains(common, strings.Join(pair, "\x00")+"\x00") {
			continue
		}
		key, value, hasValue := strings.Cut(pair[1], "\n")
		if !hasValue {
			value = "true"
		}
		name, ofRemote := strings.CutPrefix(key, "remote."+remote+".")
		if ofRemote && slices.Contains([]string{"proxy", "uploadpack", "receivepack"}, name) {
			access = append(access, setting{remoteKey + name, value})
		} else if accessKey.MatchString(key) {
			access = append(access, setting{key, value})
		}
	}
	return access, nil
}

// configure hands git the settings in its environment, so that no token reaches
// the disk or a command line.
func (s *scratch) configure(settings []setting) {
	n, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // unset is 0
	for _, entry := range settings {
		s.env = append(s.env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, entry.key),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, entry.value))
		n++
	}
	s.env = append(s.env, fmt.Sprint("GIT_CONFIG_COUNT=", n))
}

func (s *scratch) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := git.Command(ctx, s.source.Top, args...)
	git.Unset(cmd, locating...)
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

// Close removes the temporary files.
func (s *scratch) Close() error { return os.RemoveAll(s.gitDir) }
