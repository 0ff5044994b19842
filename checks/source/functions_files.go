package source

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"hash"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
)

// locate turns a path from Terraform's working directory into one in the repository. A unit's own files come first.
func (r *Root) locate(name string) (string, bool) {
	joined := path.Join(r.Dir, name)
	if own := path.Join(r.Home, name); r.Home != r.Dir && filepath.IsLocal(name) {
		if _, err := fs.Stat(r.Repo.fsys, own); err == nil && own != r.Home {
			joined = own
		}
	}
	return joined, !path.IsAbs(name) && fs.ValidPath(joined) && !IsDownloaded(joined)
}

// read treats a file that the repository lacks as unknown, not as an error: the workflow may have made it.
func (r *Root) read(name cty.Value) ([]byte, bool) {
	file, inside := r.locate(name.AsString())
	if !inside {
		return nil, false
	}
	return r.Repo.readData(file)
}

// ofFileContents maps the functions that read a file to what each does with its bytes.
var ofFileContents = map[string]func([]byte) string{
	"file":             func(data []byte) string { return string(data) },
	"filebase64":       base64.StdEncoding.EncodeToString,
	"filemd5":          hashed(md5.New, hex.EncodeToString),
	"filesha1":         hashed(sha1.New, hex.EncodeToString),
	"filesha256":       hashed(sha256.New, hex.EncodeToString),
	"filesha512":       hashed(sha512.New, hex.EncodeToString),
	"filebase64sha256": hashed(sha256.New, base64.StdEncoding.EncodeToString),
	"filebase64sha512": hashed(sha512.New, base64.StdEncoding.EncodeToString),
}

func hashed(newHash func() hash.Hash, encode func([]byte) string) func([]byte) string {
	return func(data []byte) string {
		sum := newHash()
		sum.Write(data)
		return encode(sum.Sum(nil))
	}
}

// loadFunction adds one of the functions that need the root to its table. Most views of a root use none.
func (r *Root) loadFunction(name string) {
	if _, loaded := r.functions.Functions[name]; loaded {
		return
	}
	switch convert := ofFileContents[name]; {
	case name == "fileset":
		r.functions.Functions[name] = define(r.fileSet, cty.String, cty.String)
	case name == "fileexists":
		r.functions.Functions[name] = define(r.fileExists, cty.String)
	case name == "templatefile":
		r.functions.Functions[name] = define(r.renderFile, cty.String, cty.DynamicPseudoType)
	case name == "templatestring":
		r.functions.Functions[name] = define(func(args []cty.Value) (cty.Value, error) { return r.render([]byte(args[0].AsString()), args[1]) }, cty.String, cty.DynamicPseudoType)
	case convert != nil:
		r.functions.Functions[name] = define(func(args []cty.Value) (cty.Value, error) {
			if data, ok := r.read(args[0]); ok && r.budget.spend(len(data)/(bytesPerWeight*bytesPerWeight)) {
				return cty.StringVal(convert(data)), nil
			}
			return cty.UnknownVal(cty.String), nil
		}, cty.String)
	}
}

func (r *Root) fileExists(args []cty.Value) (cty.Value, error) {
	if _, ok := r.read(args[0]); ok {
		return cty.True, nil
	}
	return cty.UnknownVal(cty.Bool), nil
}

func (r *Root) renderFile(args []cty.Value) (cty.Value, error) {
	data, ok := r.read(args[0])
	if !ok {
		return cty.DynamicVal, nil
	}
	return r.render(data, args[1])
}

func (r *Root) fileSet(args []cty.Value) (cty.Value, error) {
	unknown := cty.UnknownVal(cty.Set(cty.String))
	dir, inside := r.locate(args[0].AsString())
	if !inside || r.Home != r.Dir && dir == r.Dir {
		return unknown, nil
	}
	folder, err := fs.Sub(r.Repo.fsys, dir)
	if err != nil {
		return cty.NilVal, err
	}
	names, err := doublestar.Glob(folder, args[1].AsString(), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	if err != nil || len(names) == 0 {
		return unknown, err
	}
	elements := make([]cty.Value, len(names))
	for i, name := range names {
		elements[i] = cty.StringVal(name)
	}
	return cty.SetVal(elements), nil
}

func (r *Root) render(data []byte, variables cty.Value) (cty.Value, error) {
	if kind := variables.Type(); !kind.IsMapType() && !kind.IsObjectType() {
		return cty.NilVal, errors.New("the variables must be a map")
	}
	if pastLimit(data, hclsyntax.LexTemplate) != nil || !r.budget.spend(len(data)/decodedWeight) {
		return cty.NilVal, errTooLarge
	}
	template, problems := hclsyntax.ParseTemplate(data, "", hcl.InitialPos)
	if problems.HasErrors() {
		return cty.NilVal, problems
	}
	budget := exprBudget{root: r.budget}
	value, problems := budget.evaluate(template, &hcl.EvalContext{Variables: variables.AsValueMap(), Functions: pureFunctions})
	if budget.tooLarge() {
		return cty.NilVal, errTooLarge
	}
	if problems.HasErrors() {
		return cty.NilVal, problems
	}
	return value, nil
}

// yamlDecodeFunc weighs the result before cty sees it, since aliases can make a short document endless to walk.
var yamlDecodeFunc = define(func(args []cty.Value) (cty.Value, error) {
	value, err := ctyyaml.Standard.Unmarshal(bytes.TrimPrefix([]byte(args[0].AsString()), byteOrderMark), cty.DynamicPseudoType)
	if err != nil {
		return cty.NilVal, err
	}
	if weigh(value, maxWeight) > maxWeight {
		return cty.NilVal, errTooLarge
	}
	return value, nil
}, cty.String)
