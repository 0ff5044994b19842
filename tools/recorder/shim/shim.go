// Package shim stands between Terraform and a real provider. The provider validates and
// plans as always; the calls that would reach a cloud are answered here instead.
package shim

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"steadyplan/tools/internal/plugin"
)

type shim struct {
	provider *plugin.Provider
	cloud    Cloud
	schemas  func() (*plugin.Schemas, error)
	legacy   sync.Map // type -> built on the older SDK, which stores zero values for nulls
}

// Serve starts a provider's program and serves Terraform in its place, until the provider ends.
func Serve(ctx context.Context, program string, cloud Cloud) error {
	provider, err := plugin.Start(program, os.Stderr)
	if err != nil {
		return err
	}
	defer provider.Stop()
	s := &shim{provider: provider, cloud: cloud}
	s.schemas = sync.OnceValues(func() (*plugin.Schemas, error) { return provider.Schemas(ctx) })
	listener, err := net.Listen("unix", provider.Socket()+".shim")
	if err != nil {
		return err
	}
	server := grpc.NewServer(grpc.ForceServerCodec(plugin.Codec{}), grpc.MaxRecvMsgSize(plugin.MaxMessage), grpc.UnknownServiceHandler(s.handle))
	go func() {
		<-provider.Exited
		server.Stop()
	}()
	fmt.Println(provider.Handshake(listener.Addr().String()))
	return server.Serve(listener)
}

func (s *shim) handle(_ any, stream grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(stream)
	if strings.HasSuffix(method, "Stream") {
		return status.Error(codes.Unimplemented, method)
	}
	var request plugin.Message
	if err := stream.RecvMsg(&request); err != nil {
		return err
	}
	response, err := s.answer(stream.Context(), method, request)
	if err != nil {
		return err
	}
	return stream.SendMsg(&response)
}

func (s *shim) answer(ctx context.Context, method string, request plugin.Message) (plugin.Message, error) {
	switch path.Base(method) {
	case "ApplyResourceChange":
		return s.apply(request)
	case "ReadResource": // The stored state and its private data, unchanged.
		return plugin.Message{}.With(1, request.Field(2)).With(3, request.Field(3)), nil
	case "PlanResourceChange":
		response, err := s.provider.Forward(ctx, method, request)
		s.legacy.Store(string(request.Field(1)), response.Flag(5))
		return response, err
	case "ImportResourceState":
		return s.importObject(ctx, request)
	case "ReadDataSource":
		return s.readDataSource(ctx, request)
	default:
		return s.provider.Forward(ctx, method, request)
	}
}

func (s *shim) decodeResource(typeName string, value plugin.Message) (*plugin.Block, cty.Value, error) {
	schemas, err := s.schemas()
	if err != nil {
		return nil, cty.NilVal, err
	}
	return decode(schemas.Resources, typeName, value)
}

func decode(types plugin.Types, typeName string, value plugin.Message) (*plugin.Block, cty.Value, error) {
	schema, err := types.Block(typeName)
	if err != nil {
		return nil, cty.NilVal, err
	}
	decoded, err := schema.Decode(value)
	return schema, decoded, err
}

func (s *shim) apply(request plugin.Message) (plugin.Message, error) {
	typeName, prior, state := string(request.Field(1)), request.Field(2), request.Field(3)
	stored, _ := s.legacy.Load(typeName)
	legacy := stored == true
	schema, planned, err := s.decodeResource(typeName, state)
	if err == nil && !planned.IsNull() {
		const msgpackNil = "\xc0"
		f := s.cloud.Answers.filler(typeName, rand.Uint64())
		f.zeroNulls, f.respell = legacy, legacy && string(prior.Field(1)) == msgpackNil
		state, err = schema.Encode(f.fill(schema, planned, ""))
	}
	response := plugin.Message{}.With(1, state).With(2, request.Field(5))
	if legacy {
		response = response.WithNumber(4, 1)
	}
	return response, err
}

// readDataSource lets the provider answer where it needs no cloud. Otherwise the same question always gets the same invented answer.
func (s *shim) readDataSource(ctx context.Context, request plugin.Message) (plugin.Message, error) {
	brief, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	if response, err := s.provider.Call(brief, "ReadDataSource", request); err == nil && response.Refusal(2) == nil {
		return response, nil
	}
	schemas, err := s.schemas()
	if err != nil {
		return nil, err
	}
	typeName, config := string(request.Field(1)), request.Field(2)
	schema, value, err := decode(schemas.DataSources, typeName, config)
	if err != nil {
		return nil, err
	}
	values := value.AsValueMap()
	for name, a := range schema.Attributes {
		if a.Computed && values[name].IsNull() {
			values[name] = cty.UnknownVal(values[name].Type())
		}
	}
	seed := fnv.New64a()
	seed.Write(config)
	state, err := schema.Encode(s.cloud.Answers.filler(typeName, seed.Sum64()).fill(schema, cty.ObjectVal(values), ""))
	return plugin.Message{}.With(1, state), err
}
