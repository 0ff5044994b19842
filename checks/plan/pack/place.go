package pack

import (
	"slices"
	"strings"
	"unicode"

	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

// risk is how likely a place is to hold a secret. A value inherits the risk of what contains it.
type risk uint8

const (
	open risk = iota
	// hiding places, such as environment variables, hold secrets among much else.
	hiding
	// suspect places have a name such as token or secrets, and sometimes hold only a secret's name.
	suspect
	password
	marked
)

// section is the part of the plan that a value is in.
type section uint8

const (
	inObject section = iota
	inVariable
	inConfig
	// dropped values are not packed. They only tell what is secret.
	dropped
)

// place is where a value stands.
type place struct {
	section section
	// kind is the resource type, if any, and path leads from its top to the value.
	kind, path string
	risk       risk
	// own is set when the risk comes from the value's own name and not from a container.
	own bool
	// names is set for a name, role or principal, which the rules read and reports show.
	names bool
	// settings is set for a map whose keys are the user's, so that they say nothing about the values.
	settings bool
}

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
	namingWords  = set("id name arn email role member principal user group location region zone project namespace")

	hidingPlaces = set(`user_data user_data_base64 userdata custom_data startup_script metadata_startup_script script command commands
		args arguments entrypoint content content_base64 data string_data binary_data body request_body response_body`)
	settingsMaps = set(`env envs env_vars env_variables environment environment_variables environment_vars build_environment_variables
		variables app_settings config_vars substitutions default_arguments headers request_headers http_headers data string_data binary_data`)
	// The attributes in which a resource type with a secret's name keeps it. Plans before Terraform 0.15 mark nothing.
	payloads = set("value values result data data_json content payload bcrypt_hash")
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

// NamesASecret reports whether text under such a name is hidden even where nothing marks it.
func NamesASecret(name string) bool { return riskOfName(name) != open }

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

// child returns the place of an attribute of the given object.
func (p place) child(name string, parent plan.Value) place {
	value := parent.Attr(name)
	child := place{section: p.section, kind: p.kind, path: strings.TrimPrefix(p.path+"."+name, "."), risk: p.risk}
	own := riskOfName(name)
	label, isPair := pairLabel(parent)
	switch {
	case isPair && name == "value":
		own = riskOfName(label)
	case p.path == "" && payloads[name] && storesSecret(p.kind):
		own = password
	}
	words := wordsOf(name)
	plainName := strings.ReplaceAll(snake(name), "-", "_")
	child.settings = settingsMaps[plainName] && (value.IsObject() || value.IsList()) || p.holdsSettings(name)
	_, isScalar := value.Scalar()
	isSetting := p.settings && isScalar && (!isPair || name == "value")
	if isSetting || hidingPlaces[plainName] || p.readsForeignData(name) {
		own = max(own, hiding)
	}
	if own == open && p.risk < marked {
		child.names = len(words) > 0 && namingWords[words[len(words)-1]] || isPair && name == "key" ||
			p.risk == open && provider.IsIdentity(p.kind, child.path)
	}
	child.risk, child.own = max(p.risk, own), own > open && isScalar
	if child.names {
		child.risk = open
	}
	return child
}

func snake(name string) string {
	var b strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) && unicode.IsLower(rune(name[i-1])) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}

// element returns the place of a list's element, which follows the given one.
func (p place) element(index string, previous, value plan.Value) place {
	p.path += "." + index
	flag, _ := previous.Scalar()
	if strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") {
		p.risk = max(p.risk, riskOfName(flag))
	}
	if text, _ := value.Scalar(); p.settings && strings.Contains(text, "=") {
		p.risk = max(p.risk, hiding)
	}
	// A list of objects under such a name is either name and value pairs or, in a variable, the user's environments.
	if _, isPair := pairLabel(value); !isPair && p.section == inVariable {
		p.settings = false
	}
	return p
}

// pairLabel returns the name of an object such as {name = "TOKEN", value = "…"}.
func pairLabel(object plan.Value) (string, bool) {
	fields, _ := object.Raw().(map[string]any)
	if _, hasValue := fields["value"]; !hasValue && !object.Attr("value").IsUnknown() {
		return "", false
	}
	for _, name := range []string{"name", "key"} {
		if label, ok := fields[name].(string); ok {
			return label, true
		}
	}
	return "", false
}

func storesSecret(kind string) bool {
	return kind == "aws_ssm_parameter" || slices.ContainsFunc(wordsOf(kind), func(word string) bool {
		return passwordWords[word] || secretWords[word] || word == "sensitive" || word == "variable"
	})
}

func (p place) holdsSettings(name string) bool {
	return p.path == "" && name == "metadata" && strings.HasPrefix(p.kind, "google_compute_")
}

// readsForeignData is true where a data source brings in values whose marks were lost on the way.
func (p place) readsForeignData(name string) bool {
	return p.path == "" && (p.kind == "terraform_remote_state" && (name == "outputs" || name == "config" || name == "defaults") ||
		p.kind == "external" && (name == "result" || name == "query"))
}
