package pack

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// shortestSought is the shortest secret that is looked for inside other texts.
	shortestSought = 6
	// longestEncoded bounds the work. A longer secret's encodings are documents or look random, and go for that.
	longestEncoded = 2048
)

// index finds any of many texts inside another, whatever their case, in one pass.
type index struct {
	texts map[string]bool
	// lengths are those of the texts that begin with the key, longest first.
	lengths map[string][]int
	// openings is a sieve for those keys, a bit for each hash, which rules out most places in a text without a look-up.
	openings *sieveBits
}

type sieveBits [1 << 16 / 8]byte

func newIndex() *index { return &index{texts: map[string]bool{}, lengths: map[string][]int{}} }

func (x *index) add(text string) {
	if len(text) < shortestSought {
		return
	}
	if x.openings == nil {
		x.openings = new(sieveBits)
	}
	text = fold(text)
	x.texts[text] = true
	opening := text[:shortestSought]
	slot, bit := sieve(opening)
	x.openings[slot] |= bit
	if at, known := slices.BinarySearchFunc(x.lengths[opening], len(text), func(a, b int) int { return b - a }); !known {
		x.lengths[opening] = slices.Insert(x.lengths[opening], at, len(text))
	}
}

// each calls found for every occurrence, in the order of their starts.
func (x *index) each(text string, found func(span)) {
	if len(x.texts) == 0 {
		return
	}
	text = fold(text)
	for start := 0; start+shortestSought <= len(text); start++ {
		if slot, bit := sieve(text[start:]); x.openings[slot]&bit == 0 {
			continue
		}
		for _, length := range x.lengths[text[start:start+shortestSought]] {
			if end := start + length; end <= len(text) && x.texts[text[start:end]] {
				found(span{start, end})
			}
		}
	}
}

// sieve hashes a text's opening, whatever its case.
func sieve(text string) (slot uint16, bit byte) {
	var hash uint16
	for i := range shortestSought {
		hash = hash*31 + uint16(text[i]|0x20)
	}
	return hash / 8, 1 << (hash % 8)
}

func (x *index) find(text string) (spans []span) {
	x.each(text, func(s span) { spans = append(spans, s) })
	return spans
}

// fold lowers ASCII only, which keeps every offset.
func fold(text string) string {
	folded := []byte(text)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded)
}

// encodings returns the forms that Terraform's functions give a secret within a longer text.
func encodings(secret string) []string {
	if len(secret) < shortestSought || len(secret) > longestEncoded {
		return nil
	}
	asJSON, _ := json.Marshal(secret) // A string always encodes.
	quoted := strconv.Quote(secret)
	forms := []string{
		strings.TrimSpace(secret), string(asJSON[1 : len(asJSON)-1]), quoted[1 : len(quoted)-1], strings.ReplaceAll(secret, "'", "''"),
		url.QueryEscape(secret), strings.ReplaceAll(url.QueryEscape(secret), "+", "%20"), url.PathEscape(secret), hex.EncodeToString([]byte(secret)),
	}
	// Base64 works in groups of three bytes, so the secret reads differently after each length of what precedes it.
	// The characters at either end also depend on its neighbours.
	for offset := range 3 {
		padded := append(make([]byte, offset), secret...)
		first, end := (offset*8+5)/6, len(padded)*8/6
		forms = append(forms, base64.StdEncoding.EncodeToString(padded)[first:end], base64.URLEncoding.EncodeToString(padded)[first:end])
	}
	if decoded, err := base64.StdEncoding.DecodeString(secret); err == nil && utf8.Valid(decoded) {
		forms = append(forms, string(decoded))
	}
	return slices.DeleteFunc(forms, func(form string) bool { return form == secret })
}

// replaceSpans puts a replacement for each span, taking those that overlap as one.
func replaceSpans(text string, spans []span, replacement func(string) string) string {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var b strings.Builder
	done := 0
	for len(spans) > 0 {
		joined := spans[0]
		for ; len(spans) > 0 && spans[0].start < joined.end; spans = spans[1:] {
			joined.end = max(joined.end, spans[0].end)
		}
		b.WriteString(text[done:joined.start] + replacement(text[joined.start:joined.end]))
		done = joined.end
	}
	return b.String() + text[done:]
}
