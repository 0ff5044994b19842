package plugin

import (
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func text(name string) Message { return Message{}.With(1, []byte(name)).With(2, []byte(`"string"`)) }

func parsed(t *testing.T, block Message) *Block {
	t.Helper()
	schema, err := Types{"thing": Message{}.With(2, block)}.Block("thing")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestTheProtocolsShareFieldNumbers(t *testing.T) {
	nested := Message{}.With(1, text("inner")).WithNumber(3, nestingMap)
	schema := parsed(t, Message{}.
		With(2, text("write_only_5").WithNumber(10, 1)).
		With(2, text("write_only_6").WithNumber(11, 1)).
		With(2, text("deprecated_5").With(11, []byte("Use another."))).
		With(2, Message{}.With(1, []byte("nested_6")).With(10, nested)))

	if got := schema.Names(func(a Attribute) bool { return a.WriteOnly }); !slices.Equal(got, []string{"write_only_5", "write_only_6"}) {
		t.Errorf("write-only: %v", got)
	}
	a := schema.Attributes["nested_6"]
	if want := cty.Map(cty.Object(map[string]cty.Type{"inner": cty.String})); !a.Type.Equals(want) || a.IsBlock || a.Nested == nil {
		t.Errorf("the nested attribute is %#v", a)
	}
}

func TestBlocksThatMayNotRepeat(t *testing.T) {
	block := func(name string, mode, maxItems uint64) Message {
		return Message{}.With(1, []byte(name)).With(2, Message{}.With(2, text("inner"))).WithNumber(3, mode).WithNumber(5, maxItems)
	}
	schema := parsed(t, Message{}.
		With(3, block("single", nestingSingle, 0)).With(3, block("group", nestingGroup, 0)).With(3, block("list_of_one", nestingList, 1)).
		With(3, block("list_of_two", nestingList, 2)).With(3, block("set", nestingSet, 0)))

	if got := schema.Names(func(a Attribute) bool { return a.AtMostOne }); !slices.Equal(got, []string{"group", "list_of_one", "single"}) {
		t.Errorf("at most one: %v", got)
	}
	typeOf := schema.Type.AttributeType
	if !typeOf("single").IsObjectType() || !typeOf("list_of_one").IsListType() || !typeOf("set").IsSetType() {
		t.Errorf("the type is %#v", schema.Type)
	}
}

func TestASchemaThatIsMissingOrBrokenIsAnError(t *testing.T) {
	types := Types{"broken": Message{}.With(2, Message{}.With(2, Message{}.With(2, []byte(`"text"`))))}
	for _, name := range []string{"broken", "missing"} {
		if _, err := types.Block(name); err == nil {
			t.Errorf("%s gave a schema", name)
		}
	}
}
