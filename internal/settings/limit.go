package settings

import (
	"fmt"
	"math"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/driftrules/driftrules/internal/yamlfile"
)

// Limits bound what one app may cost.
type Limits struct {
	ArchiveSize, ExpandedSize, ArchiveEntries, ArchiveMemory Limit
	FileSize, Nesting, AliasNodes, AliasSize                 Limit
	OutputSize, Objects                                      Limit
	WorkerMemory                                             Limit
	Rules, RulesSize                                         Limit
}

// YAML returns the limits on reading one file.
func (l Limits) YAML() yamlfile.Limits {
	return yamlfile.Limits{
		FileBytes:  l.FileSize.YAML(),
		Nesting:    l.Nesting.YAML(),
		AliasNodes: l.AliasNodes.YAML(),
		AliasBytes: l.AliasSize.YAML(),
	}
}

// A Limit is a maximum that knows how to word its refusal.
type Limit struct {
	Max     int64
	Setting string // the variable that changes it
	Subject string // what it measures
	Written string // Max as the operator wrote it
}

// Check refuses an amount past the limit.
func (l Limit) Check(amount int64) error {
	if amount > l.Max {
		return l.Exceeded()
	}
	return nil
}

// Exceeded is the refusal. It wraps yamlfile.ErrLimit.
func (l Limit) Exceeded() error {
	return refusal(fmt.Sprintf("%s is past the limit of %s (%s)", l.Subject, l.Written, l.Setting))
}

type refusal string

func (r refusal) Error() string { return string(r) }

func (refusal) Unwrap() error { return yamlfile.ErrLimit }

// YAML returns the limit in the form that the YAML readers take.
func (l Limit) YAML() yamlfile.Limit {
	return yamlfile.Limit{Max: int(min(l.Max, math.MaxInt)), Setting: l.Setting}
}

// largest keeps sums of limited amounts far from overflow.
const largest = 1 << 50

func parseLimit(name, subject, text string) (Limit, error) {
	quantity, err := resource.ParseQuantity(text)
	if err != nil || quantity.CmpInt64(1) < 0 || strings.HasSuffix(text, "m") || quantity.CmpInt64(largest) > 0 {
		return Limit{}, fmt.Errorf("%s is %q: want a positive quantity, such as 500, 100M or 1Gi", name, text)
	}
	return Limit{Max: quantity.Value(), Setting: name, Subject: subject, Written: text}, nil
}
