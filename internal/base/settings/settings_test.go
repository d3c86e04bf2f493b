package settings_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/driftrules/driftrules/internal/base/settings"
)

func parse(env map[string]string) (settings.Settings, error) {
	return settings.Parse(func(name string) string { return env[name] })
}

func TestValuesAsPeopleWriteThem(t *testing.T) {
	s, err := parse(map[string]string{
		"DRIFTRULES_MAX_FILE_SIZE": " 1.5Ki\n", "DRIFTRULES_MAX_OBJECTS": "", "DRIFTRULES_ALLOW_REMOTE": "True",
	})
	if err != nil || s.Limits.FileSize.Max != 1536 || s.Limits.Objects.Max != 50_000 || !s.AllowRemote {
		t.Fatalf("got %+v, %v", s, err)
	}
	if err := s.Limits.FileSize.Check(1536); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	err = s.Limits.FileSize.Check(1537)
	if !errors.Is(err, settings.ErrLimit) || err.Error() != "the file's size is past the limit of 1.5Ki (DRIFTRULES_MAX_FILE_SIZE)" {
		t.Errorf("past the limit: %v", err)
	}
}

func TestEveryWrongValueIsReported(t *testing.T) {
	wrong := map[string]string{
		"DRIFTRULES_WORKERS":           "0",
		"DRIFTRULES_MAX_OBJECTS":       "-1",
		"DRIFTRULES_MAX_FILE_SIZE":     "32MB",
		"DRIFTRULES_MAX_WORKER_MEMORY": "1024m", // thousandths, not megabytes
		"DRIFTRULES_MAX_OUTPUT_SIZE":   "100E",
		"DRIFTRULES_TIMEOUT":           "90",
		"DRIFTRULES_ALLOW_REMOTE":      "maybe",
	}
	_, err := parse(wrong)
	for name := range wrong {
		if err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s is not reported: %v", name, err)
		}
	}
}
