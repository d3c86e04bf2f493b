//go:build !linux

package live

import "syscall"

func endWithParent() *syscall.SysProcAttr { return nil }
