package pack

import (
	"slices"
	"strings"
	"unicode"
)

// risk is what a value's name says about it. A value inherits the risk of what contains it.
type risk uint8

const (
	open risk = iota
	// suspect places have a name such as token or secrets, and sometimes hold only a secret's name.
	suspect
	password
)

func set(words string) map[string]bool {
	result := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		result[word] = true
	}
	return result
}

// All are in the singular, as wordsOf returns them.
var (
	passwordWords = set("password passwd pwd pw pass passphrase passcode psk pin")
	secretWords   = set(`secret token credential cred apikey accesskey secretkey privatekey key auth authorization bearer cookie
		dsn sas pat salt signature webhook connectionstring kubeconfig keystore jwt otp plaintext`)
	// A name that ends in one of these says something about a secret, and holds none.
	describingWords = set(`id name arn type kind length size count ttl version policy enabled mode algorithm usage spec ring
		period day duration lifetime expiry expiration time date prefix location region project role member account ref method format
		permission action scope audience issuer`)
	harmlessKeys = set("partition hash range sort kms crypto public tag label object s3 topology metric attribute")
)

// wordsOf splits snake, kebab and camel case.
func wordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	words := strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && r != '3' })
	for i, word := range words {
		if len(word) > 3 && !strings.HasSuffix(word, "ss") || word == "ids" {
			words[i] = strings.TrimSuffix(word, "s")
		}
	}
	return words
}

func riskOfName(name string) risk {
	words := wordsOf(name)
	if len(words) == 0 || describingWords[words[len(words)-1]] {
		return open
	}
	found := open
	for i, word := range words {
		switch {
		case passwordWords[word], strings.HasSuffix(word, "password"):
			return password
		case word == "key" && (i == 0 || harmlessKeys[words[i-1]]):
		case secretWords[word], strings.HasSuffix(word, "token"), strings.HasSuffix(word, "secret"),
			word == "string" && i > 0 && strings.HasPrefix(words[i-1], "conn"), word == "wo":
			found = suspect
		}
	}
	return found
}

// NamesSecret reports whether a step of a dotted path has a name such as password or api_token.
func NamesSecret(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "."), func(step string) bool { return riskOfName(step) > open })
}
