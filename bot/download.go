package bot

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"steadyplan/bot/hub"
	"steadyplan/bot/memory"
)

const (
	downloadsAtOnce   = 4
	mostArtifactBytes = 1 << 30
	// mostBytesAhead bounds the downloads that a review holds before it is given memory.
	mostBytesAhead = 16 << 20
)

var (
	errDigest   = errors.New("its bytes do not match the digest that GitHub lists")
	errTooLarge = fmt.Errorf("it is larger than the limit of %d GB for one artifact", mostArtifactBytes>>30)
)

// download is an artifact on its way to being read.
type download struct {
	hub.Artifact
	fetched bool
	archive spool
	// flaw is what no retry would mend.
	flaw error
}

// fetchAhead estimates the memory that the artifacts' plans take, for which it must fetch them. Once they are too
// many to hold or to fit, it leaves the rest for later and asks for the whole budget.
func (t *task) fetchAhead(ctx context.Context, downloads []download) (int64, error) {
	var held, estimate atomic.Int64
	whole := t.memory.Bytes()
	err := forEach(ctx, downloads, downloadsAtOnce, func(ctx context.Context, _ int, d *download) error {
		if held.Load() > mostBytesAhead || estimate.Load() >= whole {
			estimate.Store(whole)
			return nil
		}
		if err := t.fetch(ctx, d); err != nil {
			return err
		}
		held.Add(d.archive.size)
		estimate.Add(memory.OfArtifact(&d.archive, d.archive.size, whole))
		return nil
	})
	return estimate.Load(), err
}

// fetch downloads the artifact unless that is done. It fails only where another attempt may do better.
func (t *task) fetch(ctx context.Context, d *download) error {
	if d.fetched || d.Expired {
		return nil
	}
	d.fetched = true
	err := errTooLarge
	if d.Size <= mostArtifactBytes {
		err = t.clock.Retry(ctx, func() error { return t.copyArtifact(ctx, d.Artifact, &d.archive) })
	}
	switch {
	case hub.Refused(err) && !hub.Forbidden(err):
		d.Expired = true
	case err == nil && d.archive.size > mostArtifactBytes:
		d.flaw = errTooLarge
	case errors.Is(err, errDigest) || errors.Is(err, errTooLarge):
		d.flaw = err
	default:
		return err
	}
	d.archive.reset()
	return nil
}

func (t *task) copyArtifact(ctx context.Context, artifact hub.Artifact, into *spool) error {
	into.reset()
	body, err := t.repo.OpenArtifact(ctx, artifact.ID)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(into, hash), io.LimitReader(body, mostArtifactBytes+1))
	if err != nil {
		return fmt.Errorf("download artifact %d: %w", artifact.ID, err)
	}
	if listed, ok := strings.CutPrefix(artifact.Digest, "sha256:"); ok && size <= mostArtifactBytes && listed != hex.EncodeToString(hash.Sum(nil)) {
		return errDigest
	}
	return nil
}

// forEach works on some of the downloads at once, until one fails.
func forEach(ctx context.Context, downloads []download, atOnce int, work func(context.Context, int, *download) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i := range downloads {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return guarded(func() error { return work(ctx, i, &downloads[i]) })
		})
	}
	return group.Wait()
}
