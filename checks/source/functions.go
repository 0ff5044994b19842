package source

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"hash"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/hashicorp/go-cty-funcs/crypto"
	"github.com/hashicorp/go-cty-funcs/encoding"
	"github.com/hashicorp/go-cty-funcs/uuid"
	ctyyaml "github.com/zclconf/go-cty-yaml"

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

	"try": tryfunc.TryFunc, "can": tryfunc.CanFunc,
	"cidrhost": cidr.HostFunc, "cidrnetmask": cidr.NetmaskFunc, "cidrsubnet": cidrSubnetFunc, "cidrsubnets": cidr.SubnetsFunc,
	"cidrcontains": cidrContainsFunc,
	"startswith":   textTest(strings.HasPrefix), "endswith": textTest(strings.HasSuffix), "strcontains": textTest(strings.Contains),
	"basename": textFunc(path.Base), "dirname": textFunc(path.Dir), "urlencode": encoding.URLEncodeFunc, "urldecode": urlDecodeFunc,
	"base64encode": encoding.Base64EncodeFunc, "base64decode": encoding.Base64DecodeFunc, "yamlencode": ctyyaml.YAMLEncodeFunc,
	"md5": crypto.Md5Func, "sha1": crypto.Sha1Func, "sha256": crypto.Sha256Func, "sha512": crypto.Sha512Func, "uuidv5": uuid.V5Func,
	"base64sha256": base64Hash(sha256.New), "base64sha512": base64Hash(sha512.New),
	"formatdate": stdlib.FormatDateFunc, "timeadd": stdlib.TimeAddFunc, "timecmp": timeCmpFunc, "log": stdlib.LogFunc,
	"matchkeys": matchKeysFunc,

	"ephemeralasnull": remark(func(value cty.Value) cty.Value { return value }),
	"issensitive":     remark(isSensitive),
	"sensitive":       remark(func(value cty.Value) cty.Value { return markIf(true, value) }),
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

// isSensitive is unknown for a value without the mark, which a provider's schema or a caller may still give it.
func isSensitive(value cty.Value) cty.Value {
	if value.HasMark(sensitiveMark{}) {
		return cty.True
	}
	return cty.UnknownVal(cty.Bool)
}

func base64Hash(newHash func() hash.Hash) function.Function {
	return textFunc(func(text string) string { return hashed(newHash, base64.StdEncoding.EncodeToString)([]byte(text)) })
}

var urlDecodeFunc = define(func(args []cty.Value) (cty.Value, error) {
	text, err := url.QueryUnescape(args[0].AsString())
	return cty.StringVal(text), err
}, cty.String)

var timeCmpFunc = define(func(args []cty.Value) (cty.Value, error) {
	a, aErr := time.Parse(time.RFC3339, args[0].AsString())
	b, bErr := time.Parse(time.RFC3339, args[1].AsString())
	return cty.NumberIntVal(int64(a.Compare(b))), errors.Join(aErr, bErr)
}, cty.String, cty.String)
