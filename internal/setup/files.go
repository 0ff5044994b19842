package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	keyName      = "steadyplan.pem"
	settingsName = "steadyplan.env"
)

// files are the paths that were written.
type files struct{ Key, Settings string }

// prepareDir finds out, before there is a key to lose, whether it can be saved. It returns the absolute path.
func prepareDir(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	for _, name := range []string{keyName, settingsName} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return "", fmt.Errorf("%s exists and is never overwritten; move it, or choose another --dir", filepath.Join(dir, name))
		}
	}
	probe, err := os.CreateTemp(dir, ".steadyplan-*")
	if err != nil {
		return "", fmt.Errorf("cannot write in %s: %w", dir, errors.Unwrap(err))
	}
	return dir, errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func (f *flow) save(registered app) (files, error) {
	key, err := writeSecret(f.Dir, keyName, registered.Key)
	if err != nil {
		return files{}, err
	}
	text := fmt.Sprintf("STEADYPLAN_APP_ID=%d\nSTEADYPLAN_PRIVATE_KEY_FILE=%s\nSTEADYPLAN_WEBHOOK_SECRET=%s\n",
		registered.ID, shellWord(key), shellWord(registered.WebhookSecret))
	if f.apiURL() != defaultAPIURL {
		text += "STEADYPLAN_GITHUB_API_URL=" + shellWord(f.apiURL()) + "\n"
	}
	settings, err := writeSecret(f.Dir, settingsName, text)
	return files{key, settings}, err
}

// writeSecret writes a new file that only its owner can read. If the name has been taken meanwhile, it picks another.
func writeSecret(dir, name, content string) (path string, err error) {
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		file, err = os.CreateTemp(dir, strings.Replace(name, ".", "-*.", 1))
	}
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(content)
	return file.Name(), errors.Join(err, file.Sync(), file.Close())
}

// shellWord quotes only where it must, because docker run --env-file would keep the quotes.
func shellWord(text string) string {
	if regexp.MustCompile(`^[\w./:@+-]+$`).MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
