package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftrules/driftrules/internal/argocd/argoapp"
	"github.com/driftrules/driftrules/internal/argocd/compare"
	"github.com/driftrules/driftrules/internal/base/pattern"
	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/load/remote"
	"github.com/driftrules/driftrules/internal/load/render"
	"github.com/driftrules/driftrules/internal/load/repo"
	"github.com/driftrules/driftrules/internal/report"
	"github.com/driftrules/driftrules/pkg/rules"
)

// repoFlags are the flags of every command that resolves a repository. Each adds to the rules file's repository section.
type repoFlags struct {
	// path is that of --repo.
	path                        string
	clusters                    string
	exclude, checkouts, plugins []string
}

// repoOnlyFlags have no effect unless a repository is resolved.
var repoOnlyFlags = []string{"clusters", "exclude", "checkout", "plugin"}

func (f *repoFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.clusters, "clusters", "", "read the cluster Secrets for ApplicationSets from `FILE`")
	f.registerExclude(cmd)
	flags.StringArrayVar(&f.checkouts, "checkout", nil, "read another repository from disk, as `URL=DIR`; repeat it for several")
	flags.StringArrayVar(&f.plugins, "plugin", nil, "render a plugin's apps with kustomize, helm or directory, as `NAME=RENDERER`")
}

func (f *repoFlags) registerExclude(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.exclude, "exclude", nil, "leave out the files and folders that match `GLOB`; repeat it for several")
}

// registerWithPath adds --repo too.
func (f *repoFlags) registerWithPath(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "repo", "", "read Applications from the repository at `PATH`, in place of the Argo CD API")
	f.register(cmd)
}

// checkUnused refuses the flags where no repository is resolved.
func (f *repoFlags) checkUnused(cmd *cobra.Command, needs string) error {
	for _, name := range repoOnlyFlags {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s needs %s", name, needs)
		}
	}
	return nil
}

func (f *repoFlags) config() (rules.Repository, error) {
	config := rules.Repository{Clusters: f.clusters, Checkouts: map[string]string{}, Plugins: map[string]string{}}
	for _, text := range f.exclude {
		if _, err := pattern.FileGlob(filepath.ToSlash(text)); err != nil {
			return config, fmt.Errorf("--exclude %q: %w", text, err)
		}
		config.Exclude = append(config.Exclude, filepath.Clean(text))
	}
	for _, text := range f.checkouts {
		url, dir, _ := strings.Cut(text, "=")
		if config.Checkouts[url] = dir; dir == "" {
			return config, fmt.Errorf("--checkout %q: write URL=DIR", remote.Redact(text))
		}
	}
	for _, text := range f.plugins {
		name, tool, _ := strings.Cut(text, "=")
		if _, err := render.ParseTool(tool); err != nil {
			return config, fmt.Errorf("--plugin %q: %w", text, err)
		}
		config.Plugins[name] = tool
	}
	return config, nil
}

// open reads a repository. Remote sources are used under remote: true, and with --allow-remote alone unless the run
// writes entries. The caller closes the result's Renderer.
func (f *repoFlags) open(cmd *cobra.Command, flags *renderFlags, file *rules.File, options repo.Options, writes bool) (
	*repo.Repository, error) {
	config, err := f.config()
	if err != nil {
		return nil, err
	}
	if options.Config = config; file != nil {
		options.Config = file.Repository.With(config)
	}
	for url, dir := range options.Config.Checkouts {
		if !isDirectory(dir) {
			return nil, fmt.Errorf("the checkout of %s is %s, which is not a directory", remote.Redact(url), dir)
		}
	}
	s, err := flags.settings()
	if err != nil {
		return nil, err
	}
	if options.Renderer, err = flags.newRenderer(); err != nil {
		return nil, err
	}
	if options.Config.Remote || s.AllowRemote {
		cache := newCache(cmd, s)
		if options.Renderer.Fetcher = cache; options.Config.Remote || !writes {
			options.Remote = cache
		}
	}
	options.Limits, options.Adjust, options.ArgoCD = s.Limits, flags.adjust, flags.argoCD()
	repository, err := repo.Open(cmd.Context(), options)
	if err != nil {
		options.Renderer.Close()
	}
	return repository, err
}

// newCache shows on a terminal what is being downloaded.
func newCache(cmd *cobra.Command, s settings.Settings) *remote.Cache {
	show, started, done := progress(cmd.ErrOrStderr(), "downloads"), 0, 0
	return remote.New(s, remote.Options{Online: s.AllowRemote, Progress: func(event remote.Event) {
		if event.Done {
			done++
		} else {
			started++
		}
		show(done, started)
	}})
}

// A resolvedRepo is the repository of --repo, as its files are.
type resolvedRepo struct {
	*repo.Repository
	*repo.Resolved
}

// resolve reads the repository of --repo, and says what it had to leave out. The caller closes the result's Renderer.
func (f *repoFlags) resolve(cmd *cobra.Command, flags *renderFlags, file *rules.File) (resolvedRepo, error) {
	repository, err := f.open(cmd, flags, file, repo.Options{Path: f.path}, false)
	if err != nil {
		return resolvedRepo{}, err
	}
	resolved, err := repository.Resolve(cmd.Context(), repo.OnDisk)
	if err != nil {
		repository.Renderer.Close()
		return resolvedRepo{}, err
	}
	r := resolvedRepo{repository, resolved}
	report.Diagnostics(cmd.ErrOrStderr(), resolved.Unbuilt)
	for _, failure := range r.unresolved() {
		note(cmd, "%v", failure)
	}
	return r, nil
}

// unresolved returns the files and the ApplicationSets whose Applications are not known.
func (r resolvedRepo) unresolved() (failures []compare.Failure) {
	for _, err := range r.Unreadable {
		failures = append(failures, compare.Failure{Message: fmt.Sprintf("left out %v", err)})
	}
	for _, a := range r.Applications {
		if a.Unexpanded != nil {
			message := fmt.Sprintf("%s: the Applications of %s are not all known: %v", a.Position, a.Title(), a.Unexpanded)
			failures = append(failures, compare.Failure{Message: message, Position: a.Position})
		}
	}
	return failures
}

// app returns one Application of the repository of --repo, with its objects and its own rules.
func (f *repoFlags) app(cmd *cobra.Command, flags *renderFlags, file *rules.File, name string) (*argoapp.App, error) {
	r, err := f.resolve(cmd, flags, file)
	if err != nil {
		return nil, err
	}
	defer r.Renderer.Close()
	_, app, err := r.load(cmd.Context(), name)
	return app, err
}

func (r resolvedRepo) load(ctx context.Context, name string) (*repo.Application, *argoapp.App, error) {
	found, err := r.Named(name)
	if err != nil {
		return nil, nil, err
	}
	app, err := r.Load(ctx, found)
	if err != nil {
		return nil, nil, fmt.Errorf("%s (%s): %w", found.Title(), found.Position, err)
	}
	return found, app, nil
}
