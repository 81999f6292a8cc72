// Package chrome finds an installed Chrome, Chromium or Edge, and has it print a
// page. It runs the browser as a command, so that no program pays for a driver.
package chrome

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// Browser is the path of a browser's program.
type Browser string

// Find returns the browser that $CHROME names, or else the first that is installed.
func Find() (Browser, error) {
	if named := os.Getenv("CHROME"); named != "" {
		program, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("CHROME names no program (%w); mend it, or unset it", err)
		}
		return Browser(program), nil
	}
	for _, name := range candidates(runtime.GOOS, os.Getenv) {
		if program, err := exec.LookPath(name); err == nil {
			return Browser(program), nil
		}
	}
	return "", errors.New("no Chrome, Chromium or Edge was found; install one, as from https://www.google.com/chrome " +
		"or with `apt-get install chromium`, or set CHROME to its program")
}

// candidates lists the programs to look for on a system: by name, and where installers put them.
func candidates(system string, getenv func(string) string) []string {
	names := strings.Fields(
		"google-chrome google-chrome-stable chromium chromium-browser chrome microsoft-edge microsoft-edge-stable msedge")
	switch system {
	case "darwin":
		for _, folder := range []string{"", getenv("HOME")} {
			for _, app := range []string{"Google Chrome", "Chromium", "Microsoft Edge"} {
				names = append(names, folder+"/Applications/"+app+".app/Contents/MacOS/"+app)
			}
		}
	case "windows":
		programs := []string{
			`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`,
			`Microsoft\Edge\Application\msedge.exe`,
		}
		for _, program := range programs {
			for _, variable := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				if folder := getenv(variable); folder != "" {
					names = append(names, folder+`\`+program)
				}
			}
		}
	}
	return names
}

// patience is how long one print may take.
const patience = 10 * time.Minute

// Print returns a page as a PDF. It keeps its files in the folder scratch.
func (b Browser) Print(ctx context.Context, page []byte, scratch string) ([]byte, error) {
	scratch, err := filepath.Abs(scratch)
	if err != nil {
		return nil, err
	}
	from := filepath.Join(scratch, "page.html")
	to := filepath.Join(scratch, "page.pdf")
	if err := errors.Join(os.WriteFile(from, page, 0o600), os.RemoveAll(to)); err != nil {
		return nil, err
	}
	// With a profile of its own, it neither joins a running browser nor loads its extensions.
	profile, err := os.MkdirTemp("", "provedby-browser-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(profile) }() // a helper of the browser may still hold a file there
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, string(b), arguments(profile, from, to, os.Geteuid())...)
	cmd.WaitDelay = time.Second // its helpers may outlive it, and keep its output open
	said, err := cmd.CombinedOutput()
	pdf, _ := os.ReadFile(to) // what the browser said tells more than that the file is missing
	if ctx.Err() == nil && bytes.HasSuffix(bytes.TrimSpace(pdf), []byte("%%EOF")) {
		return pdf, nil
	}
	lastLine := bytes.TrimSpace(said)
	lastLine = lastLine[bytes.LastIndexByte(lastLine, '\n')+1:]
	return nil, errors.Join(
		fmt.Errorf("%s printed no PDF (it said %.200q); set CHROME to another browser, or print the HTML by hand",
			b, lastLine),
		err, ctx.Err())
}

// arguments returns the command line that prints one file to another, for the user of that ID.
func arguments(profile, from, to string, user int) []string {
	args := []string{
		"--headless", "--disable-gpu", "--no-first-run", "--user-data-dir=" + profile,
		"--password-store=basic", "--use-mock-keychain", // so that it asks for no password
		"--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--no-pdf-header-footer", "--generate-pdf-document-outline", "--print-to-pdf=" + to,
	}
	if user == 0 {
		args = append(args, "--no-sandbox") // it refuses to run as root otherwise
	}
	// A path on Windows starts with its drive.
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(from), "/")}
	return append(args, address.String())
}
