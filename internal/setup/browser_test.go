package setup

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"steadyplan/internal/bottest"
	"steadyplan/internal/fakegithub"
	"steadyplan/internal/need"
)

func TestABrowserRegistersTheApp(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a browser")
	}
	browser := startBrowser(t)
	github := bottest.GitHubWith(t, fakegithub.Options{Enterprise: true})
	run := start(t, Options{APIURL: github.APIURL, Organization: "example", WebhookURL: "https://bot.example.com"})

	browser.command("/url", map[string]any{"url": run.page})
	browser.click("#register")
	browser.click("#create")
	browser.find("#done")
	install := browser.command("/execute/sync", map[string]any{"script": "return document.getElementById('install').href", "args": []any{}})

	run.expectSaved(github)
	app := github.App()
	if app.Owner != "example" || app.Slug != "steadyplan-example" || app.WebhookURL != "https://bot.example.com/webhook" {
		t.Errorf("registered %s for %s, with the webhook %s", app.Slug, app.Owner, app.WebhookURL)
	}
	if want := github.WebURL + "/github-apps/steadyplan-example/installations/new"; install != want {
		t.Errorf("the last page links to %v, want %s", install, want)
	}
}

// browser is headless Chromium, driven through the few WebDriver commands that one test needs.
type browser struct {
	t   *testing.T
	url string
}

func startBrowser(t *testing.T) *browser {
	t.Helper()
	chromium, profile := need.Program(t, "chromium", "chromium-browser"), t.TempDir()
	b := &browser{t: t, url: "http://127.0.0.1:" + startDriver(t)}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--user-data-dir=" + profile,
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	session := b.command("/session", map[string]any{"capabilities": map[string]any{"alwaysMatch": map[string]any{
		"goog:chromeOptions": map[string]any{"binary": chromium, "args": args},
		"timeouts":           map[string]any{"implicit": 120_000},
	}}})
	b.url += fmt.Sprint("/session/", session.(map[string]any)["sessionId"])
	t.Cleanup(func() { b.send(http.MethodDelete, "", nil) })
	return b
}

func startDriver(t *testing.T) (port string) {
	t.Helper()
	driver := exec.Command(need.Program(t, "chromedriver"), "--port=0")
	output, err := driver.StdoutPipe()
	if err == nil {
		err = driver.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = driver.Process.Kill()
		_ = driver.Wait()
	})
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if _, port, started := strings.Cut(lines.Text(), "successfully on port "); started {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return strings.TrimSuffix(port, ".")
		}
	}
	t.Fatal("chromedriver did not start")
	return ""
}

// find waits for an element, and returns its path.
func (b *browser) find(selector string) string {
	const elementKey = "element-6066-11e4-a52e-4f735466cecf" // fixed by the WebDriver standard
	element := b.command("/element", map[string]any{"using": "css selector", "value": selector})
	return fmt.Sprint("/element/", element.(map[string]any)[elementKey])
}

func (b *browser) click(selector string) { b.command(b.find(selector)+"/click", map[string]any{}) }

func (b *browser) command(path string, body map[string]any) any {
	encoded, _ := json.Marshal(body)
	return b.send(http.MethodPost, path, encoded)
}

func (b *browser) send(method, path string, body []byte) any {
	req, _ := http.NewRequest(method, b.url+path, bytes.NewReader(body))
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		b.t.Fatal(err)
	}
	defer resp.Body.Close()
	var answer struct{ Value any }
	if err := json.NewDecoder(resp.Body).Decode(&answer); err != nil || resp.StatusCode != http.StatusOK {
		b.t.Fatalf("%s %s: %v %v", path, body, err, answer.Value)
	}
	return answer.Value
}
