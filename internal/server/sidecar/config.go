package sidecar

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/argoproj/argo-cd/v2/common"
	repoclient "github.com/argoproj/argo-cd/v2/reposerver/apiclient"

	"github.com/driftrules/driftrules/internal/base/settings"
	"github.com/driftrules/driftrules/internal/base/yamlfile"
	"github.com/driftrules/driftrules/internal/load/render"
)

const configKind = "ConfigManagementPlugin"

// config is the part of plugin.yaml that concerns this server. Its generate command is for argocd-cmp-server.
type config struct {
	Kind     string `json:"kind"`
	Metadata struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Spec struct {
		Version  string         `json:"version"`
		Init     map[string]any `json:"init"`
		Discover map[string]any `json:"discover"`
	} `json:"spec"`
}

// socketPath returns where Argo CD looks for the plugin that dir's plugin.yaml describes.
func socketPath(dir string) (string, error) {
	file := filepath.Join(dir, common.PluginConfigFileName)
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	var c config
	if err := yamlfile.Unmarshal(file, data, settings.DefaultLimits(), &c); err != nil {
		return "", err
	}
	if c.Kind != configKind || c.Metadata.Name == "" {
		return "", fmt.Errorf("%s: want a %s with a metadata.name", file, configKind)
	}
	if len(c.Spec.Init) > 0 || len(c.Spec.Discover) > 0 {
		return "", fmt.Errorf("%s: this server runs no spec.init and no spec.discover; remove them, or use argocd-cmp-server", file)
	}
	name := c.Metadata.Name
	if c.Spec.Version != "" {
		name += "-" + c.Spec.Version
	}
	return filepath.Abs(filepath.Join(common.GetPluginSockFilePath(), name+".sock"))
}

// announcements describes the parameters to Argo CD's UI.
func announcements() []*repoclient.ParameterAnnouncement {
	var list []*repoclient.ParameterAnnouncement
	for _, parameter := range render.Parameters() {
		announcement := &repoclient.ParameterAnnouncement{Name: parameter.Name, Title: parameter.Name, Tooltip: parameter.Description}
		if parameter.Shape == render.Boolean {
			announcement.ItemType = string(render.Boolean)
			parameter.Shape = render.String
		}
		announcement.CollectionType = string(parameter.Shape)
		list = append(list, announcement)
	}
	return list
}
