package fakegithub

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"steadyplan/deploy"
)

// App is the GitHub App, with its one installation.
type App struct {
	ID             int64
	InstallationID int64
	Slug           string
	Owner          string
	PrivateKey     []byte // PEM
	WebhookSecret  string
	WebhookURL     string
	Permissions    map[string]string // "read" or "write", by name
	Events         []string

	key *rsa.PrivateKey
}

// Login is the name under which the App posts.
func (a App) Login() string { return a.Slug + "[bot]" }

// sharedKey serves every server of a process, since a key is slow to make.
var sharedKey = sync.OnceValues(newKey)

func newKey() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) }

func defaultApp() (App, error) {
	key, err := sharedKey()
	if err != nil {
		return App{}, fmt.Errorf("make the App's key: %w", err)
	}
	return newApp(4242, "example", deploy.AppManifest(), key), nil
}

func newApp(id int64, owner string, manifest deploy.Manifest, key *rsa.PrivateKey) App {
	return App{
		ID:             id,
		InstallationID: id + 70_000_000,
		Slug:           strings.ToLower(strings.ReplaceAll(manifest.Name, " ", "-")),
		Owner:          owner,
		PrivateKey:     pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}),
		WebhookSecret:  rand.Text(),
		WebhookURL:     manifest.Hook.URL,
		Permissions:    manifest.Permissions,
		Events:         manifest.Events,
		key:            key,
	}
}

// App returns the App as it is now.
func (s *Server) App() App {
	defer s.lock()()
	return s.app
}

// Env returns the NAME=value settings that point the bot at this server.
func (s *Server) Env() []string {
	app := s.App()
	return []string{
		"STEADYPLAN_APP_ID=" + strconv.FormatInt(app.ID, 10),
		"STEADYPLAN_PRIVATE_KEY=" + string(app.PrivateKey),
		"STEADYPLAN_WEBHOOK_SECRET=" + app.WebhookSecret,
		"STEADYPLAN_GITHUB_API_URL=" + s.APIURL,
	}
}

// SetAppPermission changes one of the installation's permissions to "read" or "write", or takes it away with "".
func (s *Server) SetAppPermission(name, level string) {
	defer s.lock()()
	s.app.Permissions = maps.Clone(s.app.Permissions)
	s.app.Permissions[name] = level
	if level == "" {
		delete(s.app.Permissions, name)
	}
}

// RevokeTokens makes every installation token issued so far answer 401.
func (s *Server) RevokeTokens() {
	defer s.lock()()
	clear(s.tokens)
}

type token struct {
	expires     time.Time
	permissions map[string]string
	repoIDs     []int64 // nil for all
}

func grants(permissions map[string]string, name, level string) bool {
	return permissions[name] == "write" || permissions[name] == level
}

// may reports whether the caller holds a permission, given as "name:level".
func (c *call) may(permission string) bool {
	name, level, _ := strings.Cut(permission, ":")
	return grants(c.token.permissions, name, level) && grants(c.app.Permissions, name, level)
}

// visibleRepo returns the repository if the caller's token covers it. A fork is never covered.
func (c *call) visibleRepo(fullName string) *Repo {
	repo := c.repos[strings.ToLower(fullName)]
	if repo == nil || c.token.repoIDs != nil && !slices.Contains(c.token.repoIDs, repo.ID) {
		return nil
	}
	return repo
}

func (s *Server) validJWT(text string) bool {
	claims := jwt.MapClaims{}
	key := func(*jwt.Token) (any, error) { return &s.app.key.PublicKey, nil }
	if _, err := jwt.ParseWithClaims(text, claims, key, jwt.WithValidMethods([]string{"RS256"}), jwt.WithJSONNumber()); err != nil {
		return false
	}
	now := time.Now()
	return fmt.Sprint(claims["iss"]) == strconv.FormatInt(s.app.ID, 10) &&
		claims.VerifyIssuedAt(now.Unix(), true) &&
		claims.VerifyExpiresAt(now.Unix(), true) &&
		!claims.VerifyExpiresAt(now.Add(10*time.Minute+time.Second).Unix(), true)
}

func (c *call) createToken() reply {
	if c.number("id") != c.app.InstallationID {
		return notFound()
	}
	var in struct {
		RepositoryIDs []int64           `json:"repository_ids"`
		Permissions   map[string]string `json:"permissions"`
	}
	if len(c.body) > 0 && json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	issued := &token{expires: time.Now().Add(time.Hour), permissions: c.app.Permissions, repoIDs: in.RepositoryIDs}
	if len(in.Permissions) > 0 {
		for name, level := range in.Permissions {
			if !grants(c.app.Permissions, name, level) {
				return refuse(http.StatusUnprocessableEntity, "The permissions requested are not granted to this installation.")
			}
		}
		in.Permissions["metadata"] = "read"
		issued.permissions = in.Permissions
	}
	text := fmt.Sprintf("ghs_%d_%s.%s.%s", c.app.ID, rand.Text(), rand.Text(), rand.Text())
	c.tokens[text] = issued
	return created(object{
		"token": text, "expires_at": stamp(issued.expires), "permissions": issued.permissions, "repository_selection": "all",
	})
}

func (c *call) getApp() reply { return ok(c.appJSON()) }

func (c *call) getInstallation() reply { return ok(c.installationJSON()) }

func (c *call) listInstallations() reply { return ok([]object{c.installationJSON()}) }

func (s *Server) appJSON() object {
	return object{
		"id": s.app.ID, "node_id": nodeID("A", s.app.ID), "slug": s.app.Slug, "name": s.app.Slug,
		"owner": s.userJSON(s.app.Owner), "html_url": s.appURL(),
		"permissions": s.app.Permissions, "events": s.app.Events,
	}
}

func (s *Server) appURL() string {
	if s.opts.Enterprise {
		return s.WebURL + "/github-apps/" + s.app.Slug
	}
	return s.WebURL + "/apps/" + s.app.Slug
}

func (s *Server) installationJSON() object {
	return object{
		"id": s.app.InstallationID, "app_id": s.app.ID, "app_slug": s.app.Slug, "account": s.userJSON(s.app.Owner),
		"permissions": s.app.Permissions, "events": s.app.Events, "repository_selection": "all",
	}
}
