//go:build e2e

// Package e2e_test proves driftrules against a real Argo CD. See docs/testing.md.
package e2e_test

import (
	"os"
	"testing"

	"github.com/driftrules/driftrules/e2e/scenario"
)

func TestMain(m *testing.M) { os.Exit(scenario.Main(m)) }
