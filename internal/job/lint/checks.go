package lint

import "github.com/driftrules/driftrules/internal/base/check"

// A fault is a finding that has no position yet.
type fault struct{ check, message string }

func (f *fault) isError() bool { return f != nil && check.ByID(f.check).LintSeverity() == "error" }
