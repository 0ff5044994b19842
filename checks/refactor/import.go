package refactor

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/source"
)

// The longest random_id that is taken for a suffix and not for a key, in bytes, and the shortest text that counts as a secret inside another.
const (
	longestSuffix  = 8
	shortestSecret = 4
)

// ErrSecretID is in the error for an id that must not be committed.
var ErrSecretID = errors.New("would show a secret")

func secretID(kind string) error { return fmt.Errorf("the import id for %s %w", kind, ErrSecretID) }

// ImportID returns the id by which a new instance of a root takes over an old object.
// Its errors finish the sentence "No fix is offered:".
func ImportID(old, next *plan.Change, root *source.Root) (string, error) {
	kind := next.Address.Type
	how, known := provider.ImportOf(kind)
	if !known {
		return "", fmt.Errorf("the form of an import id for %s is not known", kind)
	}
	for _, name := range how.Unread {
		if value := next.After.Attr(name); value.IsUnknown() && sets(root.Block(next.Address), name) || isSet(value) {
			return "", fmt.Errorf("an import does not bring back %s of %s", name, kind)
		}
	}
	if kind == "random_id" {
		return suffixID(old.Before.Attr("hex"))
	}
	stored, _ := old.Before.Raw().(map[string]any)
	object := old.Before.Holding(provider.Retype(old.Address.Type, kind, stored))
	id, attributes := how.ID(func(path string) string {
		text, _ := object.At(path).Scalar()
		return text
	})
	switch {
	case id == "":
		return "", fmt.Errorf("the state lacks a part of the import id for %s", kind)
	case showsSecret(id, attributes, old, next), slices.ContainsFunc(attributes, func(path string) bool { return object.At(path).IsSensitive() }):
		return "", secretID(kind)
	}
	// The aws provider looks in its own region unless the id names another.
	if region := old.Before.Attr("region"); strings.HasPrefix(kind, "aws_") && isSet(region) && !strings.HasPrefix(id, "arn:") &&
		setsRegion(root, next.Address) {
		if region.IsSensitive() {
			return "", secretID(kind)
		}
		id += "@" + region.Shown()
	}
	return id, nil
}

// suffixID spells a random_id from its hex, which is readable only where it is a part of a name.
func suffixID(digits plan.Value) (string, error) {
	value, err := hex.DecodeString(digits.Shown())
	if err != nil || len(value) == 0 || len(value) > longestSuffix {
		return "", secretID("random_id")
	}
	return base64.RawURLEncoding.EncodeToString(value), nil
}

func sets(block *source.Block, argument string) bool {
	return block != nil && block.Argument(argument) != nil
}

// setsRegion does not count the null that modules pass on by default.
func setsRegion(root *source.Root, address addrs.Address) bool {
	block, scope := root.Block(address), root.Scope(address.Module)
	return sets(block, "region") && !scope.Eval(block.Argument("region"), scope.Instance(block, address.Key)).IsNull()
}

func isSet(value plan.Value) bool {
	text, _ := value.Scalar()
	return text != "" && text != "false" || len(value.Elements()) > 0 || value.IsObject() && len(value.Names()) > 0
}

func showsSecret(id string, attributes []string, old, next *plan.Change) bool {
	secret := strings.Contains(id, plan.DigestPrefix) || old.Address.Type == "random_password"
	// An id repeats the name without its mark.
	for _, object := range []plan.Value{old.Before, next.After} {
		secret = secret || slices.ContainsFunc(slices.Concat(attributes, provider.For(next.Address.Type).Names), func(path string) bool {
			return object.At(path).IsSensitive()
		})
		object.EachMarked(func(text string) { secret = secret || len(text) >= shortestSecret && strings.Contains(id, text) })
	}
	return secret
}

// ImportBlock writes an import block.
func ImportBlock(to addrs.Address, id string) string {
	return fmt.Sprintf("import {\n  to = %s\n  id = %s\n}\n", to, hclwrite.TokensForValue(cty.StringVal(id)).Bytes())
}
