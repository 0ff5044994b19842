// Package plugin starts a Terraform provider, speaks its protocol and reads its schemas.
package plugin

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// MaxMessage has room for the largest provider's schemas.
const MaxMessage = 256 << 20

// FolderVariable names the folder of the providers that the recorder installed.
const FolderVariable = "RECORDER_PROVIDERS"

// ErrRefused is a provider's answer to values that it does not accept.
var ErrRefused = errors.New("the provider refused")

// The parts of a handshake: core version|protocol|network|address|grpc|certificate.
const protocolPart, addressPart = 1, 3

// Provider is a running provider.
type Provider struct {
	// Exited is closed when the process has ended.
	Exited <-chan struct{}

	process   *os.Process
	conn      *grpc.ClientConn
	handshake []string
}

// Programs returns the given providers' programs, or with none given, all those of the recorder.
func Programs(given []string) ([]string, error) {
	if folder := os.Getenv(FolderVariable); len(given) == 0 && folder != "" {
		given, _ = filepath.Glob(filepath.Join(folder, "terraform-provider-*"))
	}
	if len(given) == 0 {
		return nil, errors.New("name the providers' programs, or run this through `recorder run`")
	}
	return given, nil
}

// Start runs a provider's program, which ends with this process at the latest. Its crashes are written to log, if any.
func Start(program string, log io.Writer) (*Provider, error) {
	command := exec.Command(program)
	command.Env = append(os.Environ(), "PLUGIN_PROTOCOL_VERSIONS=5,6", "TF_LOG_SDK=off", "TF_LOG_PROVIDER=off",
		"TF_PLUGIN_MAGIC_COOKIE=d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2")
	command.Stderr = log
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	stdout, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	exited := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, stdout)
		_ = command.Wait()
		close(exited)
	}()
	p := &Provider{Exited: exited, process: command.Process, handshake: strings.Split(strings.TrimSpace(line), "|")}
	if len(p.handshake) <= addressPart {
		p.Stop()
		return nil, fmt.Errorf("%s gave no handshake", program)
	}
	p.conn, err = grpc.NewClient("unix://"+p.Socket(), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(Codec{}), grpc.MaxCallRecvMsgSize(MaxMessage)))
	if err != nil {
		p.Stop()
		return nil, err
	}
	return p, nil
}

// Stop ends the provider.
func (p *Provider) Stop() {
	_ = p.process.Kill()
	<-p.Exited
	if p.conn != nil {
		_ = p.conn.Close()
		_ = os.Remove(p.Socket())
	}
}

// Socket is where the provider listens.
func (p *Provider) Socket() string { return p.handshake[addressPart] }

// Handshake is the line that tells Terraform to find this provider at another socket.
func (p *Provider) Handshake(socket string) string {
	parts := slices.Clone(p.handshake)
	parts[addressPart] = socket
	return strings.Join(parts, "|")
}

// renamed gives protocol 6's names for protocol 5's methods.
var renamed = map[string]string{"GetSchema": "GetProviderSchema", "Configure": "ConfigureProvider"}

// Call calls a method by its name in protocol 5.
func (p *Provider) Call(ctx context.Context, method string, request Message) (Message, error) {
	protocol := p.handshake[protocolPart]
	if name, ok := renamed[method]; ok && protocol == "6" {
		method = name
	}
	return p.Forward(ctx, "/tfplugin"+protocol+".Provider/"+method, request)
}

// Forward calls a method by its full gRPC name.
func (p *Provider) Forward(ctx context.Context, method string, request Message) (Message, error) {
	var response Message
	err := p.conn.Invoke(ctx, method, &request, &response)
	return response, err
}
