package docs_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"

	"github.com/driftrules/driftrules/internal/cli"
)

var (
	fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	// invocation finds a driftrules command in a line of shell, up to the next operator or comment.
	invocation = regexp.MustCompile(`(?:^|[|'"=] ?|&& )driftrules ([^|>#&]*)`)
	// otherProgram finds the lines that need more than driftrules, and with it a cluster or a network.
	otherProgram = regexp.MustCompile(`\b(argocd app|kubectl|helm|kustomize) `)
)

// The tutorial is followed literally, in an empty folder.
const tutorial = "tutorial.md"

// A transcript is a console block: each "$ " line is followed by all that it prints.
func TestTranscriptsAreCurrent(t *testing.T) {
	for _, page := range pages(t) {
		dir := checkout(t)
		if page == tutorial {
			dir = t.TempDir()
		}
		keepCurrent(t, page, fenced.ReplaceAllStringFunc(read(t, page), func(block string) string {
			parts := fenced.FindStringSubmatch(block)
			if page == tutorial && parts[1] == "sh" {
				if output, code := run(t, dir, "set -e\n"+parts[2]); code != 0 {
					t.Fatalf("%s: exit code %d:\n%s", page, code, output)
				}
			}
			if parts[1] != "console" {
				return block
			}
			transcript := ""
			for line := range strings.Lines(parts[2]) {
				if command, ok := strings.CutPrefix(line, "$ "); ok {
					output, _ := run(t, dir, command)
					transcript += line + output
				}
			}
			return "```console\n" + transcript + "```"
		}))
	}
}

// The transcripts are regenerated, so what the tutorial is about is asserted here.
func TestTutorialReachesItsGoal(t *testing.T) {
	steps := regexp.MustCompile(`(?s)web: drifted.*- /spec/replicas.*web: synced.*db: drifted.*fixed StatefulSet.* 0 out of sync`)
	if !steps.MatchString(read(t, tutorial)) {
		t.Error("it must lead from drift to a written entry, and from a prediction to its cure")
	}
}

// Commands that need a cluster are parsed here, and run in the end-to-end suite.
func TestCommandsRun(t *testing.T) {
	for _, page := range pages(t) {
		dir := checkout(t)
		for _, block := range fenced.FindAllStringSubmatch(read(t, page), -1) {
			for line := range strings.Lines(strings.ReplaceAll(block[2], "\\\n", " ")) {
				if block[1] != "sh" || !parse(t, line) || otherProgram.MatchString(line) {
					continue
				}
				if output, code := run(t, dir, line); code > 1 {
					t.Errorf("%s: %sexit code %d:\n%s", page, line, code, output)
				}
			}
		}
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, command := range cli.NewCommand().Commands() {
		if !strings.Contains(command.Example, "driftrules "+command.Name()) {
			t.Errorf("%s --help has no example", command.Name())
		}
		for line := range strings.Lines(strings.ReplaceAll(command.Example, "\\\n", " ")) {
			parse(t, strings.TrimSpace(line))
		}
	}
}

func TestExamplesAreInStep(t *testing.T) {
	dir := checkout(t)
	for _, line := range []string{
		"driftrules compile --write examples/commit --check",
		"driftrules lint --strict examples/commit examples/sidecar examples/controller",
	} {
		if output, code := run(t, dir, line); code != 0 {
			t.Errorf("%s: exit code %d:\n%s", line, code, output)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(fenced.ReplaceAllString(read(t, page), ""), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			heading := regexp.MustCompile("(?im)^#+ `?" + strings.ReplaceAll(regexp.QuoteMeta(match[2]), "-", "\\W+") + "`?$")
			if _, err := os.Stat(target); err != nil || match[2] != "" && !heading.MatchString(read(t, target)) {
				t.Errorf("%s: %s leads nowhere", page, match[0])
			}
		}
	}
}

// parse checks the arguments of the driftrules command in a line, and reports whether there is one that needs no cluster.
func parse(t *testing.T, line string) bool {
	t.Helper()
	match := invocation.FindStringSubmatch(line)
	if match == nil {
		return false
	}
	words, err := shlex.Split(match[1])
	if err != nil {
		// The command is itself quoted, as the value of KUBECTL_EXTERNAL_DIFF.
		words = strings.Fields(match[1][:strings.IndexAny(match[1], `'"`)])
	}
	root := cli.NewCommand()
	root.InitDefaultCompletionCmd()
	command, args, err := root.Find(words)
	if err == nil {
		command.InitDefaultHelpFlag()
		err = command.ParseFlags(args)
	}
	if err != nil {
		t.Errorf("%s: %v", line, err)
		return false
	}
	readsLive := slices.Contains([]string{"diff", "suggest"}, command.Name()) && !command.Flags().Changed("live")
	return !readsLive && !slices.Contains([]string{"audit", "controller"}, command.Name()) && !command.Flags().Changed("app")
}

// checkout returns a copy of the examples that commands may change.
func checkout(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	err := errors.Join(os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")), os.Mkdir(filepath.Join(dir, ".git"), 0o755))
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func run(t *testing.T, dir, line string) (output string, code int) {
	t.Helper()
	shell := exec.CommandContext(t.Context(), "bash", "-c", line)
	shell.Dir, shell.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}
	printed, err := shell.CombinedOutput()
	if shell.ProcessState == nil {
		t.Fatal(err)
	}
	return string(printed), shell.ProcessState.ExitCode()
}
