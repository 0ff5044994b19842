package main

import "google.golang.org/protobuf/encoding/protowire"

// message is an encoded protobuf message, since the plugin protocol's generated types cannot be imported.
// Field numbers are those of tfplugin5.proto.
type message []byte

func (m message) fields(field protowire.Number) []message {
	var values []message
	for len(m) > 0 {
		number, kind, size := protowire.ConsumeField(m)
		if size < 0 {
			break
		}
		_, _, tag := protowire.ConsumeTag(m)
		if value := m[tag:size]; number == field {
			if kind == protowire.BytesType {
				value, _ = protowire.ConsumeBytes(value)
			}
			values = append(values, value)
		}
		m = m[size:]
	}
	return values
}

func (m message) field(field protowire.Number) message {
	if values := m.fields(field); len(values) > 0 {
		return values[0]
	}
	return nil
}

func (m message) number(field protowire.Number) uint64 {
	value, _ := protowire.ConsumeVarint(m.field(field))
	return value
}

func (m message) with(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

// verbatim is a gRPC codec for messages.
type verbatim struct{}

func (verbatim) Name() string { return "proto" }

func (verbatim) Marshal(v any) ([]byte, error) { return *v.(*message), nil }

func (verbatim) Unmarshal(data []byte, v any) error {
	*v.(*message) = append(message(nil), data...)
	return nil
}
