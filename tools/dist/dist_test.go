package main

import (
	"archive/zip"
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/provedby/provedby/internal/gittest"
)

const host = runtime.GOOS + "/" + runtime.GOARCH

// standIn builds a program that only prints its version, since the real one takes minutes.
func standIn(t *testing.T) release {
	t.Helper()
	r := release{root: t.TempDir(), out: t.TempDir(), version: "v1.2.3", targets: []string{host}}
	gittest.Write(t, r.root, map[string]string{
		"go.mod": "module example.com/standin\n", "LICENSE": "licence", "README.md": "readme",
		"cmd/provedby/main.go": "package main\n\nvar version string\n\nfunc main() { print(version) }\n",
	})
	if err := r.build(t.Context()); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestArchivesAreReproducible(t *testing.T) {
	t.Attr("requirement", "PB-PUB-021")
	r := standIn(t)
	first, err := os.ReadFile(filepath.Join(r.out, "checksums.txt"))
	if err != nil {
		t.Fatal(err)
	}
	r.out = t.TempDir()
	if err := r.build(t.Context()); err != nil {
		t.Fatal(err)
	}
	if second, err := os.ReadFile(filepath.Join(r.out, "checksums.txt")); !bytes.Equal(second, first) {
		t.Errorf("the second checksums = %s, %v, want %s", second, err, first)
	}
}

func TestZipHoldsItsMembersAtTheTop(t *testing.T) {
	data, err := packZip([]member{{"work/provedby.exe", 0o755, []byte("program")}})
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	if f := archive.File[0]; f.Name != "provedby.exe" || f.UncompressedSize64 != 7 || !f.Modified.Equal(packed) {
		t.Errorf("the member = %+v, want provedby.exe with the fixed time", f.FileHeader)
	}
}

func TestTheActionInstallsOnlyWhatMatchesItsChecksum(t *testing.T) {
	t.Attr("requirement", "PB-PUB-022")
	r := standIn(t)
	files := http.FileServer(http.Dir(r.out))
	mux := http.NewServeMux()
	mux.Handle("/good/download/v1.2.3/", http.StripPrefix("/good/download/v1.2.3", files))
	mux.Handle("/newest/latest/download/", http.StripPrefix("/newest/latest/download", files))
	mux.Handle("/swapped/latest/download/checksums.txt", http.StripPrefix("/swapped/latest/download", files))
	mux.HandleFunc("/swapped/", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("something else")) })
	server := httptest.NewServer(mux)
	defer server.Close()

	for _, tt := range []struct{ name, releases, setting, failure string }{
		{"a named version", "good", "VERSION=1.2.3", ""},
		{"the version of the action", "good", "ACTION_REF=v1.2.3", ""},
		{"the latest for a branch", "newest", "ACTION_REF=main", ""},
		{"a swapped archive", "swapped", "VERSION=latest", "does not match its checksum"},
		{"a pinned checksum", "newest", "CHECKSUM=abc", "does not match its checksum"},
		{"no such release", "good", "VERSION=v9.9.9", "there is no"},
		{"no version", "good", "VERSION=../x", "version must be"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			temp := t.TempDir()
			cmd := exec.CommandContext(t.Context(), "bash", "install.sh")
			cmd.Env = []string{
				"PATH=" + os.Getenv("PATH"), "RUNNER_TEMP=" + temp, "GITHUB_PATH=" + filepath.Join(temp, "path"),
				"RUNNER_OS=" + map[string]string{"linux": "Linux", "darwin": "macOS", "windows": "Windows"}[runtime.GOOS],
				"RUNNER_ARCH=" + map[string]string{"amd64": "X64", "arm64": "ARM64"}[runtime.GOARCH],
				"RELEASES=" + server.URL + "/" + tt.releases, "VERSION=", "CHECKSUM=", "ACTION_REF=", tt.setting,
			}
			out, err := cmd.CombinedOutput()
			folder, _ := os.ReadFile(filepath.Join(temp, "path"))
			if tt.failure != "" {
				if err == nil || !bytes.Contains(out, []byte(tt.failure)) || folder != nil {
					t.Errorf("install = %s, %v, path %q, want %q and no path", out, err, folder, tt.failure)
				}
				return
			}
			program := filepath.Join(strings.TrimSpace(string(folder)), "provedby")
			version, err := exec.CommandContext(t.Context(), program).CombinedOutput()
			if string(version) != r.version {
				t.Errorf("the program printed %q, %v, want %s; install said %s", version, err, r.version, out)
			}
		})
	}
}
