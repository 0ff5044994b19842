package fakegithub

import (
	"archive/tar"
	"compress/gzip"
	"crypto/rand"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	opBlobArtifact = "blob/artifact"
	opBlobTarball  = "blob/tarball"
)

// link is a signed address on the blob host.
type link struct {
	expires time.Time
	content reply
}

func (s *Server) blobHost() http.Handler {
	mux := http.NewServeMux()
	for _, op := range []string{opBlobArtifact, opBlobTarball} {
		mux.Handle("GET /"+op, s.handler(route{op: op, access: asAnyone, handle: (*call).followLink}))
	}
	return mux
}

func (c *call) redirect(op string, validFor time.Duration, content reply) reply {
	signature := rand.Text()
	c.links[signature] = link{c.now().Add(validFor), content}
	return reply{status: http.StatusFound, header: http.Header{"Location": {c.blobURL + "/" + op + "?sig=" + signature}}}
}

func (c *call) followLink() reply {
	if c.req.Header.Get("Authorization") != "" {
		c.violate("a token was sent to the blob host")
		return refuse(http.StatusBadRequest, "Authentication information is not given in the correct format.")
	}
	link, signed := c.links[c.query("sig")]
	if !signed || c.now().After(link.expires) {
		return refuse(http.StatusForbidden, "Signature not valid in the specified time frame.")
	}
	return link.content
}

func (c *call) downloadTarball() reply {
	head := c.commitInPath()
	if head == nil {
		return notFound()
	}
	top := c.repo.Owner + "-" + c.repo.Name + "-" + head.sha[:7] + "/"
	return c.redirect(opBlobTarball, 5*time.Minute, ok(stream(func(w http.ResponseWriter) {
		if err := writeTarball(w, top, head); err != nil {
			panic(http.ErrAbortHandler)
		}
	})))
}

// writeTarball does what git archive does, so the result may lack files or differ from their blobs.
func writeTarball(w io.Writer, top string, head *commit) error {
	zipped, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
	archive := tar.NewWriter(zipped)
	err := archive.WriteHeader(&tar.Header{
		Typeflag: tar.TypeXGlobalHeader, Name: "pax_global_header", PAXRecords: map[string]string{"comment": head.sha},
	})
	if err != nil {
		return err
	}
	for _, e := range append([]entry{{"", head.tree}}, head.tree.walk("")...) {
		if head.exportIgnored(e.name) {
			continue
		}
		header := &tar.Header{Name: top + e.name, Mode: 0o775, ModTime: head.date}
		content := ""
		switch e.mode {
		case modeTree, modeSubmodule:
			header.Typeflag, header.Name = tar.TypeDir, path.Clean(header.Name)+"/"
		case modeSymlink:
			header.Typeflag, header.Linkname = tar.TypeSymlink, e.content
		case modeFile:
			header.Mode = 0o664
			fallthrough
		default:
			content = head.exported(e)
			header.Size = int64(len(content))
		}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := io.WriteString(archive, content); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return zipped.Close()
}

func (c *commit) exportIgnored(name string) bool {
	for ; name != "" && name != "."; name = path.Dir(name) {
		if c.hasAttribute(name, "export-ignore") {
			return true
		}
	}
	return false
}

func (c *commit) exported(file entry) string {
	content := file.content
	if c.hasAttribute(file.name, "export-subst") {
		content = strings.ReplaceAll(content, "$Format:%H$", c.sha)
	}
	if c.hasAttribute(file.name, "eol=crlf") {
		content = strings.ReplaceAll(strings.ReplaceAll(content, "\r\n", "\n"), "\n", "\r\n")
	}
	return content
}

// hasAttribute reports whether a .gitattributes file above a path sets the attribute on it.
func (c *commit) hasAttribute(name, attribute string) bool {
	for folder := name; folder != "."; {
		folder = path.Dir(folder)
		file := c.files[path.Join(folder, ".gitattributes")]
		if file == nil {
			continue
		}
		for line := range strings.Lines(file.content) {
			fields := strings.Fields(line)
			if len(fields) < 2 || !slices.Contains(fields[1:], attribute) {
				continue
			}
			pattern := strings.TrimSuffix(fields[0], "/")
			if !strings.Contains(pattern, "/") {
				pattern = "**/" + pattern
			}
			if matches, _ := doublestar.Match(path.Join(folder, pattern), name); matches {
				return true
			}
		}
	}
	return false
}
