// Package pack decides which of a plan's texts may be read, for packed plans and for reports alike.
//
// It is part of the steadyplan program and is no public API.
package pack

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"strings"

	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

// Result is a plan without its secrets.
type Result struct {
	Plan *plan.Plan
	// Digests counts the distinct texts that were replaced.
	Digests int
	// MarkedKeys counts the marked values that stay readable, because they are in an instance's key.
	MarkedKeys int
}

// Redact returns a copy of the plan in which every text is a digest, under a key that is then forgotten, but for those
// that survey.isReadable lets through. A text is treated alike wherever it stands, so values that were equal still are.
func Redact(p *plan.Plan) Result {
	found := surveyOf(p)
	r := newRedactor(found)
	packed := walker{places: found.places, text: r.text, number: r.number, key: r.key}.plan(p)
	r.hideKeysOf(packed)
	packed.Packed, packed.HoldsSecrets, packed.MarkedElsewhere, packed.Written = true, false, nil, nil
	packed.Diagnostics, packed.Downloaded = nil, map[string][]byte{}
	for _, diagnostic := range p.Diagnostics {
		packed.Diagnostics = append(packed.Diagnostics, diagnostic.Safe())
	}
	for name, text := range p.Downloaded {
		packed.Downloaded[name] = r.source(name, text)
	}
	return Result{Plan: packed, Digests: len(r.made), MarkedKeys: found.markedKeys()}
}

type digester struct {
	secretKey []byte
	made      map[string]string
}

func newDigester() digester {
	return digester{secretKey: []byte(rand.Text()), made: map[string]string{}}
}

// digest has only characters that mean nothing in JSON, HCL or a path, so it can stand inside a longer text.
func (d digester) digest(text string) string {
	if _, done := d.made[text]; !done {
		mac := hmac.New(sha256.New, d.secretKey)
		mac.Write([]byte(normalised(text)))
		d.made[text] = plan.DigestPrefix + strings.ToLower(base32.StdEncoding.EncodeToString(mac.Sum(nil)[:15]))
	}
	return d.made[text]
}

// normalised removes the differences that provider.Same overlooks in any attribute, which a digest would make real.
func normalised(text string) string {
	if text = provider.Canonical(text); strings.HasSuffix(text, ".") || strings.HasSuffix(text, "\n") {
		return text[:len(text)-1]
	}
	return text
}
