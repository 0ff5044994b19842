package source

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// pureFunctions are Terraform's functions that need no files. A call to one that is not here is unknown.
var pureFunctions = map[string]function.Function{
	"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "max": stdlib.MaxFunc,
	"min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc, "signum": stdlib.SignumFunc,

	"chomp": stdlib.ChompFunc, "lower": stdlib.LowerFunc, "upper": stdlib.UpperFunc, "title": stdlib.TitleFunc,
	"regex": stdlib.RegexFunc, "regexall": bounded(stdlib.RegexAllFunc, matchesSize), "strrev": stdlib.ReverseFunc, "substr": stdlib.SubstrFunc,
	"trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc, "trimsuffix": stdlib.TrimSuffixFunc,
	"trimspace": stdlib.TrimSpaceFunc,

	"chunklist": stdlib.ChunklistFunc, "coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc,
	"concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc, "distinct": distinctFunc,
	"element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc, "merge": stdlib.MergeFunc,
	"range": stdlib.RangeFunc, "reverse": stdlib.ReverseListFunc, "setintersection": stdlib.SetIntersectionFunc,
	"setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc, "slice": stdlib.SliceFunc,
	"sort": stdlib.SortFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,

	"length": lengthFunc, "lookup": lookupFunc, "index": indexFunc, "one": oneFunc, "coalesce": coalesceFunc,
	"alltrue": truthFunc(true), "anytrue": truthFunc(false), "sum": sumFunc, "transpose": transposeFunc,

	"format": bounded(stdlib.FormatFunc, formatSize), "formatlist": bounded(stdlib.FormatListFunc, formatSize),
	"indent": bounded(stdlib.IndentFunc, indentSize), "join": bounded(stdlib.JoinFunc, joinSize),
	"replace": bounded(replaceFunc, replaceSize), "setproduct": bounded(stdlib.SetProductFunc, productSize),
	"split": bounded(stdlib.SplitFunc, splitSize),

	"csvdecode": bounded(stdlib.CSVDecodeFunc, documentSize), "jsondecode": bounded(stdlib.JSONDecodeFunc, documentSize),
	"jsonencode": stdlib.JSONEncodeFunc, "yamldecode": bounded(yamlDecodeFunc, documentSize),

	"tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number), "tostring": stdlib.MakeToFunc(cty.String),
	"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)), "tomap": stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	"toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),

	"try": tryfunc.TryFunc, "can": tryfunc.CanFunc, "cidrsubnet": cidrSubnetFunc, "cidrhost": cidrHostFunc,

	"startswith": textTest(strings.HasPrefix), "endswith": textTest(strings.HasSuffix), "strcontains": textTest(strings.Contains),

	"basename": textFunc(path.Base), "dirname": textFunc(path.Dir), "urlencode": textFunc(url.QueryEscape),
	"base64encode": textFunc(func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }),
	"md5":          textFunc(func(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) }),
	"sha1":         textFunc(func(text string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(text))) }),
	"sha256":       textFunc(func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }),

	"sensitive": remark(func(value cty.Value) cty.Value { return markIf(true, value) }),
	// The mark stays: the value is no less a secret in a report, and in a packed plan it is only a digest.
	"nonsensitive": remark(func(value cty.Value) cty.Value { return value }),
}

var pureContext = &hcl.EvalContext{Functions: pureFunctions}

// define makes a function of known, unmarked arguments, whose result's type depends on their values.
func define(implementation func(args []cty.Value) (cty.Value, error), parameters ...cty.Type) function.Function {
	spec := &function.Spec{
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return implementation(args) },
	}
	for _, parameter := range parameters {
		spec.Params = append(spec.Params, function.Parameter{Name: "value", Type: parameter})
	}
	return function.New(spec)
}

// variadic makes a function that sees its arguments as they are: marked, null or unknown.
func variadic(least int, implementation func(args []cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{
			Name: "value", Type: cty.DynamicPseudoType, AllowMarked: true, AllowNull: true, AllowUnknown: true, AllowDynamicType: true,
		},
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if len(args) < least {
				return cty.NilVal, errors.New("too few arguments")
			}
			return implementation(args)
		},
	})
}

func textFunc(change func(string) string) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) { return cty.StringVal(change(args[0].AsString())), nil }, cty.String)
}

func textTest(test func(text, part string) bool) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
	}, cty.String, cty.String)
}

func remark(change func(cty.Value) cty.Value) function.Function {
	return variadic(1, func(args []cty.Value) (cty.Value, error) { return change(args[0]), nil })
}

var replaceFunc = define(func(args []cty.Value) (cty.Value, error) {
	if search := args[1].AsString(); len(search) > 1 && strings.HasPrefix(search, "/") && strings.HasSuffix(search, "/") {
		return stdlib.RegexReplace(args[0], cty.StringVal(search[1:len(search)-1]), args[2])
	}
	return stdlib.Replace(args[0], args[1], args[2])
}, cty.String, cty.String, cty.String)
