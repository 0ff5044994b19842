package plugin

import (
	"errors"
	"strings"
	"testing"
)

func TestAMessageGivesBackItsFields(t *testing.T) {
	m := Message{}.With(1, []byte("a")).WithNumber(2, 300).With(1, []byte("b"))
	if all := m.Fields(1); len(all) != 2 || string(all[0]) != "a" || string(m.Field(1)) != "b" {
		t.Errorf("field 1 is %q, and the last of them %q", all, m.Field(1))
	}
	if m.Number(2) != 300 || m.Field(2) != nil || m.Flag(1) || m.Field(3) != nil {
		t.Errorf("a field of %q was read with the wrong type or number", m)
	}
	if cut := m[:len(m)-1]; string(cut.Field(1)) != "a" {
		t.Errorf("a message that is cut short gives %q, want its last whole field", cut.Field(1))
	}
}

func TestMessagesBuiltFromOneDoNotShareBytes(t *testing.T) {
	common := make(Message, 0, 64)
	first, second := common.With(1, []byte("a")), common.With(1, []byte("b"))
	if string(first.Field(1)) != "a" || string(second.Field(1)) != "b" {
		t.Errorf("got %q and %q", first, second)
	}
}

func TestOnlyAnErrorIsARefusal(t *testing.T) {
	warned := Message{}.With(4, Message{}.WithNumber(1, 2).With(2, []byte("deprecated")))
	if err := warned.Refusal(4); err != nil {
		t.Errorf("a warning gives %v", err)
	}
	err := warned.With(4, Message{}.WithNumber(1, 1).With(2, []byte("too long"))).Refusal(4)
	if !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), "too long") {
		t.Errorf("an error gives %v", err)
	}
}
