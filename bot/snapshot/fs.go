package snapshot

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"time"
)

// Open implements fs.FS.
func (s *Snapshot) Open(name string) (fs.File, error) {
	info, target, err := s.lookUp(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		opened := &folder{info: info}
		for _, child := range s.children[target] {
			opened.rest = append(opened.rest, fs.FileInfoToDirEntry(s.describe(path.Join(target, child))))
		}
		return opened, nil
	}
	data, err := s.store.read(s, s.entries[target])
	if err != nil {
		return nil, err
	}
	return file{bytes.NewReader(data), info}, nil
}

// Stat implements fs.StatFS, and fetches nothing but links.
func (s *Snapshot) Stat(name string) (fs.FileInfo, error) {
	info, _, err := s.lookUp(name)
	return info, err
}

// Lstat implements fs.ReadLinkFS.
func (s *Snapshot) Lstat(name string) (fs.FileInfo, error) {
	if s.entries[name].Mode == linkMode {
		return s.describe(name), nil
	}
	return s.Stat(name)
}

// ReadLink implements fs.ReadLinkFS.
func (s *Snapshot) ReadLink(name string) (string, error) {
	if s.entries[name].Mode != linkMode {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	target, err := s.store.read(s, s.entries[name])
	return string(target), err
}

func (s *Snapshot) lookUp(name string) (info fileInfo, target string, err error) {
	if !fs.ValidPath(name) {
		return info, "", &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	if target, err = s.Resolve(name); err != nil {
		return info, "", err
	}
	if _, isFile := s.entries[target]; !isFile && !s.isFolder(target) {
		return info, "", &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	info = s.describe(target)
	info.name = path.Base(name)
	return info, target, nil
}

func (s *Snapshot) describe(name string) fileInfo {
	entry := s.entries[name]
	info := fileInfo{name: path.Base(name), size: entry.Size, mode: 0o444}
	if s.isFolder(name) {
		info.mode = fs.ModeDir | 0o555
	} else if entry.Mode == linkMode {
		info.mode |= fs.ModeSymlink
	}
	return info
}

type fileInfo struct {
	name string
	size int64
	mode fs.FileMode
}

func (i fileInfo) Name() string       { return i.name }
func (i fileInfo) Size() int64        { return i.size }
func (i fileInfo) Mode() fs.FileMode  { return i.mode }
func (i fileInfo) ModTime() time.Time { return time.Time{} }
func (i fileInfo) IsDir() bool        { return i.mode.IsDir() }
func (i fileInfo) Sys() any           { return nil }

type file struct {
	*bytes.Reader
	info fileInfo
}

func (f file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f file) Close() error               { return nil }

type folder struct {
	info fileInfo
	rest []fs.DirEntry
}

func (f *folder) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *folder) Close() error               { return nil }

func (f *folder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.info.name, Err: fs.ErrInvalid}
}

func (f *folder) ReadDir(most int) ([]fs.DirEntry, error) {
	if most > 0 && len(f.rest) == 0 {
		return nil, io.EOF
	}
	if most <= 0 || most > len(f.rest) {
		most = len(f.rest)
	}
	entries := f.rest[:most]
	f.rest = f.rest[most:]
	return entries, nil
}
