package setup

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"steadyplan/deploy"
)

const (
	defaultAPIURL = "https://api.github.com"
	maxNameLength = 34
	// GitHub demands an address even for a webhook that is switched off.
	placeholderWebhookURL = "https://example.com/webhook"
)

// Options say what to register, and where. Only Out is required.
type Options struct {
	APIURL       string // the REST base; github.com's by default
	Organization string // owns the App; by default the user who is signed in
	Name         string
	WebhookURL   string // without it, the webhook starts switched off
	ReadOnly     bool   // ask to read repositories' contents, not to write them
	Dir          string // receives the key and the settings
	Port         int    // of the page on loopback; any free one by default

	Out  io.Writer
	Open func(url string) // shows the page to the user
}

func (o Options) apiURL() string { return strings.TrimRight(cmp.Or(o.APIURL, defaultAPIURL), "/") }

// webURL derives the address of GitHub's pages from that of its API.
func (o Options) webURL() (string, error) {
	api, err := url.Parse(o.apiURL())
	if err == nil && api.Host != "" && api.User == nil && api.RawQuery == "" && api.Fragment == "" {
		site := url.URL{Scheme: api.Scheme, Host: api.Host}
		switch host, hasPrefix := strings.CutPrefix(strings.ToLower(api.Host), "api."); {
		case api.Scheme == "http" && isLoopback(api):
			return site.String(), nil
		case api.Scheme != "https": // the App's key comes back over this connection
		case api.Path == "/api/v3":
			return site.String(), nil
		case api.Path == "" && hasPrefix:
			site.Host = host
			return site.String(), nil
		}
	}
	return "", errors.New("the API URL must be https://api.github.com, https://api.SUBDOMAIN.ghe.com or https://HOST/api/v3")
}

func isLoopback(address *url.URL) bool {
	return strings.EqualFold(address.Hostname(), "localhost") || net.ParseIP(address.Hostname()).IsLoopback()
}

// settingsPath is where the owner's Apps are listed.
func settingsPath(organization string) string {
	if organization == "" {
		return "/settings/apps"
	}
	return "/organizations/" + url.PathEscape(organization) + "/settings/apps"
}

// manifest completes the App manifest, all but the address to come back to.
func (o Options) manifest(webURL string) (deploy.Manifest, error) {
	manifest := deploy.AppManifest()
	if !regexp.MustCompile(`^[\w-]*$`).MatchString(o.Organization) {
		return manifest, fmt.Errorf("%q is not an organization's login, the name that follows %s/", o.Organization, webURL)
	}
	if utf8.RuneCountInString(o.Name) > maxNameLength {
		return manifest, fmt.Errorf("an App's name has at most %d characters", maxNameLength)
	}
	// A name must be unique on all of GitHub.
	unique := manifest.Name + "-" + cmp.Or(o.Organization, strings.ToLower(rand.Text()[:6]))
	manifest.Name = cmp.Or(o.Name, unique[:min(len(unique), maxNameLength)])
	manifest.URL = webURL + "/" + o.Organization
	if o.ReadOnly {
		manifest.Permissions["contents"] = "read"
	}
	var err error
	manifest.Hook, err = o.hook()
	return manifest, err
}

func (o Options) hook() (deploy.Hook, error) {
	if o.WebhookURL == "" {
		return deploy.Hook{URL: placeholderWebhookURL}, nil
	}
	address, err := url.Parse(o.WebhookURL)
	switch {
	case err != nil || address.Hostname() == "" || address.Scheme != "https" && address.Scheme != "http":
		return deploy.Hook{}, errors.New("the webhook URL must be like https://steadyplan.example.com/webhook")
	case isLoopback(address):
		return deploy.Hook{}, errors.New("GitHub cannot reach a webhook URL on this computer; give a tunnel's address, or none for now")
	case address.Path == "" || address.Path == "/":
		address.Path = "/webhook"
	}
	return deploy.Hook{URL: address.String(), Active: true}, nil
}
