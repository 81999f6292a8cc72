package shell

import (
	"context"
	"os/exec"
	"strings"
	"syscall"
)

// command hands cmd.exe the line as it stands, since it has its own rules of quoting.
func command(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return cmd
}

func quotePath(path string) string {
	if !strings.ContainsAny(path, " &()^;,=") {
		return path
	}
	return `"` + path + `"`
}
