package plugin_test

import (
	"slices"
	"strings"
	"testing"

	"steadyplan/tools/internal/plugin"
	"steadyplan/tools/internal/plugin/plugintest"
)

func TestReadsARealProvider(t *testing.T) {
	schemas, err := plugin.ReadSchemas(t.Context(), plugintest.Program(t, "tls"))
	if err != nil {
		t.Fatal(err)
	}
	key, err := schemas.Resources.Block("tls_private_key")
	if err != nil {
		t.Fatal(err)
	}
	if got := key.Names(plugin.Attribute.Settable); !slices.Equal(got, []string{"algorithm", "ecdsa_curve", "rsa_bits"}) {
		t.Errorf("a key's arguments are %v", got)
	}
	if !schemas.Settings.Attributes["proxy"].IsBlock || schemas.DataSources["tls_public_key"] == nil {
		t.Error("the provider's own settings or its data sources are missing")
	}
}

func TestAProgramThatIsNoProviderIsAnError(t *testing.T) {
	if _, err := plugin.Start("true", nil); err == nil || !strings.Contains(err.Error(), "no handshake") {
		t.Errorf("got %v", err)
	}
}
