package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protowire"
)

// errRefused is a provider's answer to values that it does not accept.
var errRefused = errors.New("the provider refused")

// plugin is a running provider.
type plugin struct {
	binary    string
	settings  *block
	resources map[string]message

	process *exec.Cmd
	conn    *grpc.ClientConn
	// protocol is "5" or "6". They number alike the fields that are used here.
	protocol string
}

// renamed gives protocol 6's names for protocol 5's methods.
var renamed = map[string]string{"GetSchema": "GetProviderSchema", "Configure": "ConfigureProvider"}

func (p *plugin) start() error {
	p.process = exec.Command(p.binary)
	p.process.Env = append(os.Environ(), "PLUGIN_PROTOCOL_VERSIONS=5,6", "TF_LOG_SDK=off", "TF_LOG_PROVIDER=off",
		"TF_PLUGIN_MAGIC_COOKIE=d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2")
	stdout, err := p.process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := p.process.Start(); err != nil {
		return err
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	handshake := strings.Split(line, "|")
	if len(handshake) < 4 {
		return fmt.Errorf("%s gave no handshake", p.binary)
	}
	p.protocol = handshake[1]
	go func() { _, _ = io.Copy(io.Discard, stdout) }()
	p.conn, err = grpc.NewClient("unix://"+handshake[3], grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(verbatim{}), grpc.MaxCallRecvMsgSize(256<<20)))
	if err != nil {
		return err
	}
	if p.resources == nil {
		if err := p.readSchemas(); err != nil {
			return err
		}
	}
	settings := p.settings.sample(absent, 0).AsValueMap()
	if features, ok := p.settings.attributes["features"]; ok { // azurerm insists on this block.
		settings["features"] = collect(features.kind, features.nested.sample(absent, 0))
	}
	_, err = p.call("Configure", message{}.with(1, []byte("1.15.0")).with(2, dynamic(cty.ObjectVal(settings), p.settings)), 1, 10*time.Minute)
	return err
}

func (p *plugin) readSchemas() error {
	schemas, err := p.call("GetSchema", nil, 4, 10*time.Minute)
	if err != nil {
		return err
	}
	p.resources = map[string]message{}
	for _, entry := range schemas.fields(2) {
		p.resources[string(entry.field(1))] = entry.field(2)
	}
	p.settings, err = parseBlock(schemas.field(1).field(2))
	return err
}

func (p *plugin) stop() {
	if p.conn != nil {
		_ = p.conn.Close()
		_ = p.process.Process.Kill()
		_ = p.process.Wait()
	}
}

func (p *plugin) call(method string, request message, diagnostics protowire.Number, patience time.Duration) (message, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if name, ok := renamed[method]; ok && p.protocol == "6" {
		method = name
	}
	var response message
	if err := p.conn.Invoke(ctx, "/tfplugin"+p.protocol+".Provider/"+method, &request, &response); err != nil {
		return nil, err
	}
	for _, diagnostic := range response.fields(diagnostics) {
		if diagnostic.number(1) == 1 {
			return nil, fmt.Errorf("%w: %s", errRefused, diagnostic.field(2))
		}
	}
	return response, nil
}

// replacing plans a change, and returns the dotted paths, without indexes, that force a replacement.
func (p *plugin) replacing(name string, schema *block, prior, config cty.Value) ([]string, error) {
	withID := func(value cty.Value) cty.Value {
		values := value.AsValueMap()
		if id, ok := values["id"]; ok && id.Type() == cty.String {
			values["id"] = cty.StringVal("2020-01-01T00:00:00Z") // Any text will do, but the time provider parses it.
		}
		return cty.ObjectVal(values)
	}
	request := message{}.with(1, []byte(name)).
		with(2, dynamic(withID(prior), schema)).with(3, dynamic(withID(config), schema)).with(4, dynamic(config, schema))
	response, err := p.call("PlanResourceChange", request, 4, 30*time.Second)
	var paths []string
	for _, path := range response.fields(2) {
		var steps []string
		for _, step := range path.fields(1) {
			if name := step.field(1); name != nil {
				steps = append(steps, string(name))
			}
		}
		paths = append(paths, strings.Join(steps, "."))
	}
	return paths, err
}

// dynamic encodes a DynamicValue.
func dynamic(value cty.Value, schema *block) message {
	encoded, err := msgpack.Marshal(value, schema.kind)
	if err != nil {
		panic(err) // Samples are built from the schema.
	}
	return message{}.with(1, encoded)
}
