// Package settings reads what the operator decides: limits, and whatever runs a program or reaches the network.
//
// Settings come from the process's own environment, and never from an app or its parameters.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// The names of the settings that messages elsewhere point to.
const (
	RulesFileName   = "DRIFTRULES_FILE"
	AllowRemoteName = "DRIFTRULES_ALLOW_REMOTE"
	HelmName        = "DRIFTRULES_HELM"
	KustomizeName   = "DRIFTRULES_KUSTOMIZE"
	CacheName       = "DRIFTRULES_CACHE"
	WorkersName     = "DRIFTRULES_WORKERS"
	TimeoutName     = "DRIFTRULES_TIMEOUT"
)

// Settings are the values of the variables in Table.
type Settings struct {
	RulesFile       string
	Helm, Kustomize string
	AllowRemote     bool
	Cache           string
	// KubeVersion and APIVersions describe the cluster where neither Argo CD nor the Application does.
	KubeVersion, APIVersions string
	Timeout                  time.Duration
	Workers, Queue           Limit
	Limits                   Limits
}

// A Variable is one setting.
type Variable struct {
	Name, Default, Description string

	set func(s *Settings, text string) error
}

// Table lists every setting.
func Table() []Variable {
	return []Variable{
		text(RulesFileName, "The operator's rules file. The sidecar joins it to each app's own, and reads it anew for each request.",
			func(s *Settings) *string { return &s.RulesFile }),
		text(HelmName, "A helm program to render charts with, in place of the built-in Helm 3.",
			func(s *Settings) *string { return &s.Helm }),
		text(KustomizeName, "A kustomize program to build with, in place of the built-in Kustomize 5.",
			func(s *Settings) *string { return &s.Kustomize }),
		{
			AllowRemoteName, "false",
			"Lets apps use the network for remote Kustomize bases and resources, helmCharts, " +
				"and chart dependencies that are not vendored. Needs git and helm.",
			setAllowRemote,
		},
		text(CacheName, "The folder for downloaded charts and repositories. If unset, driftrules in the user's cache folder.",
			func(s *Settings) *string { return &s.Cache }),
		text("KUBE_VERSION", "The Kubernetes version that charts see on the command line, in place of 1.34.",
			func(s *Settings) *string { return &s.KubeVersion }),
		text("KUBE_API_VERSIONS", "The APIs that charts see on the command line, with commas between them, in place of the built-in kinds.",
			func(s *Settings) *string { return &s.APIVersions }),
		{TimeoutName, "90s",
			"The longest that one app may take, its wait for a worker included. Argo CD's own deadline applies too.", setTimeout},
		limit(WorkersName, "4", "the number of apps being rendered",
			"How many apps are rendered at once, each in a process of its own.",
			func(s *Settings) *Limit { return &s.Workers }),
		limit("DRIFTRULES_MAX_QUEUE", "256", "the number of waiting requests", "How many more requests may wait in the sidecar.",
			func(s *Settings) *Limit { return &s.Queue }),
		limit("DRIFTRULES_MAX_WORKER_MEMORY", "1Gi", "the memory that rendering takes",
			"Resident memory of one worker, with the programs that it runs. A render also fails once three quarters of it are live data.",
			func(s *Settings) *Limit { return &s.Limits.WorkerMemory }),
		limit("DRIFTRULES_MAX_ARCHIVE_SIZE", "1Gi", "the repository's compressed size", "Size of the archive that Argo CD sends.",
			func(s *Settings) *Limit { return &s.Limits.ArchiveSize }),
		limit("DRIFTRULES_MAX_EXPANDED_SIZE", "4Gi", "the repository's size", "Total size of the files in that archive.",
			func(s *Settings) *Limit { return &s.Limits.ExpandedSize }),
		limit("DRIFTRULES_MAX_ARCHIVE_ENTRIES", "500000", "the repository's number of files", "Files, folders and links in that archive.",
			func(s *Settings) *Limit { return &s.Limits.ArchiveEntries }),
		limit("DRIFTRULES_MAX_ARCHIVE_MEMORY", "256Mi", "the content held in memory",
			"How much of that archive is held in memory. The rest goes to the scratch folder.",
			func(s *Settings) *Limit { return &s.Limits.ArchiveMemory }),
		limit("DRIFTRULES_MAX_FILE_SIZE", "32Mi", "the file's size", "Size of one file that is read.",
			func(s *Settings) *Limit { return &s.Limits.FileSize }),
		limit("DRIFTRULES_MAX_NESTING", "200", "the depth of nesting", "Levels of nesting in one document.",
			func(s *Settings) *Limit { return &s.Limits.Nesting }),
		limit("DRIFTRULES_MAX_ALIAS_NODES", "1000000", "the number of aliased nodes", "Nodes that YAML aliases add to one file.",
			func(s *Settings) *Limit { return &s.Limits.AliasNodes }),
		limit("DRIFTRULES_MAX_ALIAS_SIZE", "32Mi", "the size of aliased text", "Text that YAML aliases add to one file.",
			func(s *Settings) *Limit { return &s.Limits.AliasSize }),
		limit("DRIFTRULES_MAX_OUTPUT_SIZE", "100M", "the size of the manifests", "Total size of one app's manifests.",
			func(s *Settings) *Limit { return &s.Limits.OutputSize }),
		limit("DRIFTRULES_MAX_OBJECTS", "50000", "the number of objects", "Objects in one app.",
			func(s *Settings) *Limit { return &s.Limits.Objects }),
		limit("DRIFTRULES_MAX_GENERATED", "10000", "the number of generated Applications",
			"Applications that one ApplicationSet generates.",
			func(s *Settings) *Limit { return &s.Limits.Generated }),
		limit("DRIFTRULES_MAX_RULES", "10000", "the number of rules", "Rules in one rules file.",
			func(s *Settings) *Limit { return &s.Limits.Rules }),
		limit("DRIFTRULES_MAX_RULES_SIZE", "4Mi", "the rules file's size", "Size of one rules file.",
			func(s *Settings) *Limit { return &s.Limits.RulesSize }),
	}
}

// FromEnv reads the settings, and reports every one that is wrong. An empty variable has its default.
func FromEnv() (Settings, error) { return Parse(os.Getenv) }

// Parse is FromEnv with another source of variables.
func Parse(getenv func(name string) string) (Settings, error) {
	var s Settings
	var errs []error
	for _, v := range Table() {
		errs = append(errs, v.set(&s, cmp.Or(strings.TrimSpace(getenv(v.Name)), v.Default)))
	}
	return s, errors.Join(errs...)
}

func text(name, description string, field func(*Settings) *string) Variable {
	return Variable{name, "", description, func(s *Settings, text string) error {
		*field(s) = text
		return nil
	}}
}

func limit(name, fallback, subject, description string, field func(*Settings) *Limit) Variable {
	return Variable{name, fallback, description, func(s *Settings, text string) (err error) {
		*field(s), err = parseLimit(name, subject, text)
		return err
	}}
}

func setAllowRemote(s *Settings, text string) (err error) {
	if s.AllowRemote, err = strconv.ParseBool(strings.ToLower(text)); err != nil {
		return fmt.Errorf("%s is %q: want true or false", AllowRemoteName, text)
	}
	return nil
}

func setTimeout(s *Settings, text string) (err error) {
	if s.Timeout, err = time.ParseDuration(text); err != nil || s.Timeout <= 0 {
		return fmt.Errorf("%s is %q: want a duration, such as 90s or 2m", TimeoutName, text)
	}
	return nil
}
