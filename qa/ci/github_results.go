package ci

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"github.com/provedby/provedby/internal/github"
)

// results reads the reports in the run's artifacts: those marked for provedby
// or, where none is, all that are within the limit.
func (g *gitHub) results(ctx context.Context, p *Pipeline, into *collector) error {
	id, err := strconv.ParseInt(p.ID, 10, 64)
	if err != nil {
		return ErrNotFound
	}
	pages := g.Actions.ListWorkflowRunArtifactsIter(ctx, g.Owner, g.Repo, id, new(github.FullPage))
	artifacts, err := github.Collect(pages)
	if err != nil {
		return err
	}
	// A rerun uploads under the same names again, and the newest counts.
	slices.SortFunc(artifacts, func(a, b *gh.Artifact) int {
		return cmp.Or(
			cmp.Compare(a.GetName(), b.GetName()),
			b.GetCreatedAt().Compare(a.GetCreatedAt().Time),
			cmp.Compare(b.GetID(), a.GetID()))
	})
	artifacts = slices.CompactFunc(artifacts, func(a, b *gh.Artifact) bool { return a.GetName() == b.GetName() })
	anyMarked := slices.ContainsFunc(artifacts, func(a *gh.Artifact) bool { return isMarked(a.GetName()) })
	for _, a := range artifacts {
		into.link("", a.GetName(), fmt.Sprintf("%s/artifacts/%d", p.URL, a.GetID()))
		if isMarked(a.GetName()) || (!anyMarked && !a.GetExpired() && a.GetSizeInBytes() <= maxArtifact) {
			if err := g.unpack(ctx, a, into); err != nil {
				return fmt.Errorf("artifact %s: %w", a.GetName(), err)
			}
		}
	}
	return nil
}

// unpack reads an archive in memory, so its paths never reach the disk.
func (g *gitHub) unpack(ctx context.Context, a *gh.Artifact, into *collector) error {
	if a.GetSizeInBytes() > maxArtifact {
		return errTooLarge
	}
	address := fmt.Sprintf("%srepos/%s/actions/artifacts/%d/zip", g.BaseURL(), g.runner.Project, a.GetID())
	data, err := into.download(ctx, g.HTTP, address)
	if err != nil {
		return err
	}
	digest, listed := strings.CutPrefix(a.GetDigest(), "sha256:")
	if listed && !strings.EqualFold(digest, fmt.Sprintf("%x", sha256.Sum256(data))) {
		return fmt.Errorf("%w: the download does not have the digest that GitHub lists", ErrUnusable)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !isMarked(a.GetName()) {
		return nil // a file can be uploaded as it is
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	for _, file := range archive.File {
		if !mayBeReport(file.Name) {
			continue
		}
		// The size can be trusted: the zip reader refuses a file that is longer.
		if err := into.spend(file.UncompressedSize64); err != nil {
			return err
		}
		data, err := readZipped(file)
		if err != nil {
			return fmt.Errorf("%w: %s: %w", ErrUnusable, file.Name, err)
		}
		if err := into.read(a.GetName()+"/"+file.Name, data, isMarked(a.GetName())); err != nil {
			return err
		}
	}
	return nil
}

func readZipped(file *zip.File) ([]byte, error) {
	r, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	return io.ReadAll(r)
}
