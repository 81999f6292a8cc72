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

// TakesAnyWord says that any text can be made one word for the system's shell.
// cmd.exe reads "%" and "!" even in quotes, and a batch file reads its arguments again.
const TakesAnyWord = false

func quotePath(path string) string {
	if !strings.ContainsAny(path, " &()^;,=") {
		return path
	}
	return `"` + path + `"`
}
