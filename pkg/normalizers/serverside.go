package normalizers

import (
	"github.com/driftrules/driftrules/internal/base/argoversion"
	"github.com/driftrules/driftrules/internal/base/check"
	"github.com/driftrules/driftrules/internal/base/fieldpath"
	"github.com/driftrules/driftrules/internal/base/kube"
	"github.com/driftrules/driftrules/pkg/rules"
)

// Server-side diff compares the live object with a dry run of a sync. So both sides have a uid, and all that others have added.

// comparesDryRunWhole reports whether entries apply only to the result of a dry run, and never to the desired object itself.
func (c *compiler) comparesDryRunWhole() bool {
	return c.ServerSideDiff && c.version.Has(argoversion.IgnoresAfterDryRun)
}

func (c *compiler) checkLiveCondition(rule *rules.Rule) {
	if c.ServerSideDiff {
		c.warn(rule, check.ServerSideDiff, "under server-side diff, Argo CD tests the rule's condition on what the cluster holds, "+
			"so anyone who can edit an object can make it match and hide a change", c.howToGiveManifests()+", target by name")
	}
}

func (c *compiler) checkManagers(at target) {
	if c.ServerSideDiff && c.IncludeMutationWebhook && len(at.rule.Managers) > 0 {
		c.warn(at.rule, check.ServerSideDiff, "managers has no effect under server-side diff with IncludeMutationWebhook=true",
			"name the fields under paths, remove that option from the Application's compare-options")
	}
}

// checkOmitWhen passes over a value that the API server drops, since the dry run drops it too.
func (c *compiler) checkOmitWhen(at target, path fieldpath.Path) {
	if !c.comparesDryRunWhole() || c.isDropped(at, path, at.rule.OmitWhen) {
		return
	}
	if !at.hasManifests || len(at.holding(path, at.rule.OmitWhen)) > 0 {
		c.warn(at.rule, check.ServerSideDiff, path.String()+": omitWhen hides nothing under server-side diff in Argo CD 3.2 and later",
			"remove the field from Git, render the app with the sidecar, use defaultsTo for a value that the cluster drops")
	}
}

// checkRequiredField follows from older releases removing ignored fields before the dry run, which the API server validates.
func (c *compiler) checkRequiredField(at target, path fieldpath.Path) {
	if !c.ServerSideDiff || !c.ServerSideApply || c.comparesDryRunWhole() {
		return
	}
	isRequired := kube.CheckOmit(at.kind(), path) != nil
	for _, group := range at.kinds {
		isRequired = isRequired || kube.CheckOmit(group.Kind, path) != nil
	}
	if isRequired {
		c.warn(at.rule, check.ServerSideDiff, path.String()+": the field is required, and before Argo CD 3.2 server-side diff "+
			"leaves it out of its dry run, which can fail the comparison", "upgrade Argo CD, set ServerSideDiff=false on the Application")
	}
}
