package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/driftrules/driftrules/internal/base/settings"
)

// A gitCommand runs git on a repository of its own, with the user's global configuration.
type gitCommand struct {
	gitDir, workTree string
	from             gitURL
	output           settings.Limit
}

func (c *Cache) inNewRepository(ctx context.Context, s store, from gitURL, use func(gitCommand) error) error {
	return s.scratch(func(dir string) error {
		g := gitCommand{gitDir: dir, from: from, output: c.limits.ArchiveMemory}
		if _, err := g.run(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
			return err
		}
		// A repository's attributes could run the filter programs that the user has set up, such as Git LFS.
		info := filepath.Join(dir, "info")
		err := cmp.Or(os.MkdirAll(info, 0o700), os.WriteFile(filepath.Join(info, "attributes"), []byte("* -filter\n"), 0o600))
		if err != nil {
			return err
		}
		return use(g)
	})
}

// Git sets these for a hook. They would point the commands here at the user's own repository.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR",
	"GIT_IMPLICIT_WORK_TREE", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_PREFIX", "GIT_NAMESPACE", "GIT_QUARANTINE_PATH", "GIT_CONFIG",
}

const credentialHelper = `!f() { printf 'username=%s\npassword=%s\n' "$DRIFTRULES_GIT_USER" "$DRIFTRULES_GIT_PASSWORD"; }; f`

func (g gitCommand) command(ctx context.Context, args []string) *exec.Cmd {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(repositoryVariables, name)
	})
	env = append(env, "GIT_DIR="+g.gitDir, "GIT_TERMINAL_PROMPT=0")
	if g.workTree != "" {
		env = append(env, "GIT_WORK_TREE="+g.workTree)
	}
	config := []string{
		"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "core.autocrlf=false", "core.eol=lf", "core.sparseCheckout=false",
		"gc.auto=0", "maintenance.auto=false", "fetch.unpackLimit=1", "http.lowSpeedLimit=1", "http.lowSpeedTime=60",
	}
	if password, _ := g.from.user.Password(); g.from.user != nil {
		env = append(env, "DRIFTRULES_GIT_USER="+g.from.user.Username(), "DRIFTRULES_GIT_PASSWORD="+password)
		// The empty value drops the user's helpers for this host, which would store the password.
		helper := "credential." + g.from.origin + ".helper="
		config = append(config, helper, helper+credentialHelper)
	}
	var options []string
	for _, setting := range config {
		options = append(options, "-c", setting)
	}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = cmp.Or(g.workTree, g.gitDir), env, time.Second
	return cmd
}

func (g gitCommand) run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	cmd := g.command(ctx, args)
	stdout := cappedBuffer{max: g.output.Max, full: func() { cancel(g.output.Exceeded()) }}
	stderr := cappedBuffer{max: 2000, full: func() {}}
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", finalError{errors.New("fetching a Git repository needs git: install it, or put it on PATH")}
	case err != nil && !errors.Is(err, exec.ErrWaitDelay): // an ssh master process may outlive git
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.Join(strings.Fields(stderr.data.String()), " "), err.Error()))
	}
	return stdout.data.String(), nil
}

// A cappedBuffer drops each write that does not fit.
type cappedBuffer struct {
	data bytes.Buffer
	max  int64
	full func()
}

func (b *cappedBuffer) Write(data []byte) (int, error) {
	if int64(b.data.Len()+len(data)) > b.max {
		b.full()
		return len(data), nil
	}
	return b.data.Write(data)
}
