package argoversion

import "testing"

func TestHas(t *testing.T) {
	for _, test := range []struct {
		change        Change
		with, without []string
	}{
		{IgnoresEveryStatus, []string{"3.0", "v3.4.3+abc1234", "4.0.0-rc1"}, []string{"2.12.3", "2.14"}},
		{IgnoresAfterDryRun, []string{"3.2", "3.10"}, []string{"2.14.21", "3.1.16"}},
		{ServerSideShowsRemovals, []string{"2.14", "2.14.13", "3.0", "3.1"}, []string{"2.13.9", "2.14.12", "3.0.2"}},
		{RespectSkipsStatus, []string{"3.3.12", "3.4.4", "3.5", "3.6.1"}, []string{"3.2.20", "3.3.11", "3.4", "3.4.3"}},
	} {
		for want, texts := range map[bool][]string{true: test.with, false: test.without} {
			for _, text := range texts {
				if version, err := Parse(text); err != nil || version.Has(test.change) != want {
					t.Errorf("change %d in %s: want %v (%v)", test.change, text, want, err)
				}
			}
		}
		if (Version{}).Has(test.change) != Newest.Has(test.change) {
			t.Errorf("change %d: the zero Version differs from Newest", test.change)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{"", "3", "latest", "1.8", "3.x", "3.4.3.1", "3,4"} {
		if version, err := Parse(text); err == nil {
			t.Errorf("%q gives %v", text, version)
		}
	}
}
