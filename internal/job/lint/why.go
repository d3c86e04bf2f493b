package lint

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// WhyDeadKind says why a group and a kind match nothing, or "" if they may match. Meant is their likeliest
// reading, and doubtful says that there are others.
func WhyDeadKind(written schema.GroupKind) (cause string, meant schema.GroupKind, doubtful bool) {
	n := judgeKind(written)
	return cmp.Or(n.group.cause(), n.kind.cause()), n.meant, n.doubtful
}

// WhyDeadPointer says why a pointer does nothing in a kind, or "" if it may work. Fixed is what it must mean, if
// there is no doubt.
func WhyDeadPointer(pointer string, kind schema.GroupKind) (cause, mended string) {
	r := readPointer(pointer, kind)
	return r.fault.cause(), r.mended
}

// WhyDeadJQ is WhyDeadPointer for a jq path expression.
func WhyDeadJQ(expression string, kind schema.GroupKind) (cause, mended string) {
	r := readJQ(expression, kind)
	return r.fault.cause(), r.mended
}

// cause returns an error's message without its advice.
func (f *fault) cause() string {
	if !f.isError() {
		return ""
	}
	cause, _, _ := strings.Cut(f.message, "; ")
	return cause
}
