// Package argoopts takes ARGOCD_OPTS out of the environment while the program starts. One of Argo CD's packages parses
// the variable in its init function, and ends the process with exit code 1 if it is malformed.
//
// Go initialises packages in order of import path, each as soon as its imports are ready. This one runs before Argo CD's,
// which waits for github.com/sirupsen/logrus, as long as it imports nothing but os.
package argoopts

import "os"

const name = "ARGOCD_OPTS"

var value, isSet = os.LookupEnv(name)

func init() { _ = os.Unsetenv(name) }

// Restore puts the variable back.
func Restore() error {
	if !isSet {
		return nil
	}
	return os.Setenv(name, value)
}
