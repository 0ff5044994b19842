// Shim stands between Terraform and a real provider. The provider validates and
// plans as always; the calls that would reach a cloud are answered here instead.
package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
)

const maxMessage = 256 << 20

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	provider := exec.Command(filepath.Join(os.Getenv("RECORDER_PROVIDERS"), filepath.Base(os.Args[0])))
	provider.Stderr = os.Stderr
	provider.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	stdout, err := provider.StdoutPipe()
	if err != nil {
		return err
	}
	if err := provider.Start(); err != nil {
		return err
	}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		return fmt.Errorf("reading the provider's handshake: %w", err)
	}
	go io.Copy(io.Discard, stdout) //nolint:errcheck // drained only so that the provider never blocks

	handshake := strings.Split(line, "|") // core version|protocol|network|address|grpc|
	conn, err := grpc.NewClient("unix://"+handshake[3],
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(rawCodec{}), grpc.MaxCallRecvMsgSize(maxMessage)))
	if err != nil {
		return err
	}
	handshake[3] += ".shim"
	listener, err := net.Listen("unix", handshake[3])
	if err != nil {
		return err
	}
	pretend, err := newCloud(conn)
	if err != nil {
		return err
	}
	server := grpc.NewServer(grpc.ForceServerCodec(rawCodec{}), grpc.MaxRecvMsgSize(maxMessage),
		grpc.UnknownServiceHandler(pretend.serve))
	go func() {
		provider.Wait() //nolint:errcheck // any exit of the provider ends the shim
		server.Stop()
	}()
	fmt.Print(strings.Join(handshake, "|"))
	return server.Serve(listener)
}

func (c *cloud) serve(_ any, stream grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(stream)
	if strings.HasSuffix(method, "Stream") {
		return status.Error(codes.Unimplemented, method)
	}
	var request message
	if err := stream.RecvMsg(&request); err != nil {
		return err
	}
	response, err := c.answer(stream.Context(), method, request)
	if err != nil {
		return err
	}
	return stream.SendMsg(&response)
}

// Field numbers below are those of tfplugin5.proto.
func (c *cloud) answer(ctx context.Context, method string, request message) (message, error) {
	switch path.Base(method) {
	case "ApplyResourceChange":
		state, legacy, err := c.apply(ctx, path.Dir(method), string(request.field(1)), request.field(2), request.field(3))
		return message{}.with(1, state).with(2, request.field(5)).withFlag(4, legacy), err
	case "ReadResource":
		return message{}.with(1, request.field(2)).with(3, request.field(3)), nil
	case "PlanResourceChange":
		response, err := c.forward(ctx, method, request)
		c.legacy.Store(string(request.field(1)), response.flag(5))
		return response, err
	case "ReadDataSource":
		brief, cancel := context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		if response, err := c.forward(brief, method, request); err == nil && !failed(response, 2) {
			return response, nil
		}
		state, err := c.lookUp(ctx, path.Dir(method), string(request.field(1)), request.field(2))
		return message{}.with(1, state), err
	default:
		return c.forward(ctx, method, request)
	}
}

func (c *cloud) forward(ctx context.Context, method string, request message) (message, error) {
	var response message
	err := c.provider.Invoke(ctx, method, &request, &response)
	return response, err
}

// failed reports whether the diagnostics in the given field hold an error.
func failed(response message, diagnostics int) bool {
	for _, diagnostic := range response.fields(diagnostics) {
		if diagnostic.number(1) == 1 {
			return true
		}
	}
	return false
}
