package inputs_test

import (
	"slices"
	"strings"
	"testing"
)

func TestStrandedObjectsAreListedInOneFinding(t *testing.T) {
	const log = `
Error: Provider configuration not present

To work with module.dns.aws_route53_record.this["a b"] (orphan) its original
provider configuration at
module.dns.provider["registry.terraform.io/hashicorp/aws"] is required, but it
has been removed.

Error: Provider instance not present

To work with null_resource.e["b"] its original provider instance at
provider["registry.opentofu.org/hashicorp/null"].m["b"] is required, but it
has been removed.
`
	findings := review(t, nil, nil, logged(log))
	if want := []string{`module.dns.aws_route53_record.this["a b"]`, `null_resource.e["b"]`}; len(findings) != 1 || !slices.Equal(findings[0].Addresses, want) {
		t.Fatalf("got %+v", findings)
	}
	if message := findings[0].Message().String(); !strings.Contains(message, `null"].m["b"]`) || !strings.Contains(message, "moved") {
		t.Errorf("got %s", message)
	}
}
