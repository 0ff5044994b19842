package plugin

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/protobuf/encoding/protowire"
)

// Message is an encoded protobuf message, since the plugin protocol's generated types cannot be imported.
// Field numbers are those of tfplugin5.proto; protocol 6 numbers the fields that are used here alike.
type Message []byte

// values returns a field's encoded values. The wire type matters: the two protocols give some numbers to different fields.
func (m Message) values(field protowire.Number, wireType protowire.Type) [][]byte {
	var values [][]byte
	for len(m) > 0 {
		number, kind, size := protowire.ConsumeField(m)
		if size < 0 {
			break
		}
		if number == field && kind == wireType {
			_, _, tag := protowire.ConsumeTag(m)
			values = append(values, m[tag:size])
		}
		m = m[size:]
	}
	return values
}

// Fields returns the values of a repeated field of messages or texts.
func (m Message) Fields(field protowire.Number) []Message {
	var all []Message
	for _, encoded := range m.values(field, protowire.BytesType) {
		value, _ := protowire.ConsumeBytes(encoded)
		all = append(all, value)
	}
	return all
}

// Field returns a message or a text, or nil.
func (m Message) Field(field protowire.Number) Message {
	if all := m.Fields(field); len(all) > 0 {
		return all[len(all)-1]
	}
	return nil
}

// Number returns an integer or an enum.
func (m Message) Number(field protowire.Number) (last uint64) {
	for _, encoded := range m.values(field, protowire.VarintType) {
		last, _ = protowire.ConsumeVarint(encoded)
	}
	return last
}

// Flag returns a bool.
func (m Message) Flag(field protowire.Number) bool { return m.Number(field) != 0 }

// With adds a message or a text.
func (m Message) With(field protowire.Number, value []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(slices.Clip(m), field, protowire.BytesType), value)
}

// WithNumber adds an integer, an enum or a bool.
func (m Message) WithNumber(field protowire.Number, value uint64) Message {
	return protowire.AppendVarint(protowire.AppendTag(slices.Clip(m), field, protowire.VarintType), value)
}

// Refusal returns the first error among the diagnostics in a field of a response.
func (m Message) Refusal(diagnostics protowire.Number) error {
	const severityError = 1
	for _, diagnostic := range m.Fields(diagnostics) {
		if diagnostic.Number(1) == severityError {
			return fmt.Errorf("%w: %s", ErrRefused, diagnostic.Field(2))
		}
	}
	return nil
}

// Encode makes the DynamicValue of an object.
func (b *Block) Encode(value cty.Value) (Message, error) {
	encoded, err := msgpack.Marshal(value, b.Type)
	return Message{}.With(1, encoded), err
}

// Decode reads the DynamicValue of an object.
func (b *Block) Decode(value Message) (cty.Value, error) {
	return msgpack.Unmarshal(value.Field(1), b.Type)
}

// Codec lets gRPC send and receive a *Message as it is.
type Codec struct{}

// Name is the content type that providers expect.
func (Codec) Name() string { return "proto" }

// Marshal returns the message's bytes.
func (Codec) Marshal(v any) ([]byte, error) { return *v.(*Message), nil }

// Unmarshal copies the bytes, since gRPC reuses them.
func (Codec) Unmarshal(data []byte, v any) error {
	*v.(*Message) = slices.Clone(data)
	return nil
}
