package live

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/argoproj/argo-cd/v2/pkg/apiclient"
)

// A coreServer is the API server that the argocd CLI runs for its own --core mode. Linking that in would add all of
// Argo CD's server to this program, and in one version, while the user's argocd matches their installation.
type coreServer struct {
	address string
	cmd     *exec.Cmd
	// log may be read once exited is closed.
	log    bytes.Buffer
	exited chan struct{}
}

func startCoreServer(o ClientOptions) (*coreServer, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	free.Close()
	s := &coreServer{address: free.Addr().String(), exited: make(chan struct{})}
	host, port, _ := net.SplitHostPort(s.address)
	s.cmd = exec.Command("argocd", "admin", "dashboard", "--address", host, "--port", port)
	if o.KubeContext != "" {
		s.cmd.Args = append(s.cmd.Args, "--context", o.KubeContext)
	}
	if o.Namespace != "" {
		s.cmd.Args = append(s.cmd.Args, "--namespace", o.Namespace)
	}
	if o.Kubeconfig != "" {
		// Its port-forward to Redis ignores the flag --kubeconfig.
		s.cmd.Env = append(os.Environ(), "KUBECONFIG="+o.Kubeconfig)
	}
	s.cmd.Stderr, s.cmd.WaitDelay, s.cmd.SysProcAttr = &s.log, time.Second, endWithParent()
	if err := s.cmd.Start(); errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("--core needs the argocd program on PATH; install it, or give the app's folder as SOURCE")
	} else if err != nil {
		return nil, err
	}
	go func() {
		defer close(s.exited)
		_ = s.cmd.Wait() // the log says more
	}()
	return s, nil
}

// options name no login, so that no token meant for another server is sent. Argo CD's client trims the blank one.
func (s *coreServer) options() *apiclient.ClientOptions {
	return &apiclient.ClientOptions{ServerAddr: s.address, PlainText: true, AuthToken: " "}
}

// await returns once the server listens, or has ended.
func (s *coreServer) await() error {
	for {
		if conn, err := net.Dial("tcp", s.address); err == nil {
			return conn.Close()
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-s.exited:
			log := strings.TrimSpace(s.log.String())
			return fmt.Errorf("argocd admin dashboard ended with: %s; check the kubeconfig, "+
				"and name Argo CD's namespace with --argocd-namespace", log[strings.LastIndex(log, "\n")+1:])
		}
	}
}

func (s *coreServer) stop() {
	if s != nil {
		_ = s.cmd.Process.Kill() // it may have ended
		<-s.exited
	}
}
