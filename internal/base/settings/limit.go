package settings

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Limits bound what one app may cost.
type Limits struct {
	ArchiveSize, ExpandedSize, ArchiveEntries, ArchiveMemory Limit
	FileSize, Nesting, AliasNodes, AliasSize                 Limit
	OutputSize, Objects                                      Limit
	Generated                                                Limit
	WorkerMemory                                             Limit
	Rules, RulesSize                                         Limit
}

// DefaultLimits returns the limits of an operator who sets none. They are far above any app seen in practice.
var DefaultLimits = sync.OnceValue(func() Limits {
	s, _ := Parse(func(string) string { return "" }) // the defaults are valid
	return s.Limits
})

// A Limit is a maximum that knows how to word its refusal.
type Limit struct {
	Max     int64
	Setting string // the variable that changes it
	Subject string // what it measures
	Written string // Max as the operator wrote it
}

// At returns the limit with another maximum.
func (l Limit) At(maximum int64) Limit {
	if maximum != l.Max {
		l.Max, l.Written = maximum, strconv.FormatInt(maximum, 10)
	}
	return l
}

// Check refuses an amount past the limit.
func (l Limit) Check(amount int64) error {
	if amount > l.Max {
		return l.Exceeded()
	}
	return nil
}

// Exceeded is the refusal. It matches ErrLimit.
func (l Limit) Exceeded() error {
	return LimitError(fmt.Sprintf("%s is past the limit of %s (%s)", l.Subject, l.Written, l.Setting))
}

// A Tally counts the files of one archive or checkout.
type Tally struct{ entries, bytes int64 }

// Add counts a file of some size, and refuses it if it takes the count past the limits.
func (t *Tally) Add(size int64, limits Limits) error {
	t.entries++
	t.bytes += min(max(size, 0), limits.ExpandedSize.Max+1) // the sum must not overflow
	return errors.Join(limits.ArchiveEntries.Check(t.entries), limits.ExpandedSize.Check(t.bytes))
}

// ErrLimit matches every LimitError.
var ErrLimit = errors.New("past a limit")

// A LimitError refuses input for what it would cost.
type LimitError string

func (e LimitError) Error() string { return string(e) }

func (LimitError) Unwrap() error { return ErrLimit }

// largest keeps sums of limited amounts far from overflow.
const largest = 1 << 50

func parseLimit(name, subject, text string) (Limit, error) {
	quantity, err := resource.ParseQuantity(text)
	if err != nil || quantity.CmpInt64(1) < 0 || strings.HasSuffix(text, "m") || quantity.CmpInt64(largest) > 0 {
		return Limit{}, fmt.Errorf("%s is %q: want a positive quantity, such as 500, 100M or 1Gi", name, text)
	}
	return Limit{Max: quantity.Value(), Setting: name, Subject: subject, Written: text}, nil
}
