package sidecar

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"time"

	"github.com/argoproj/argo-cd/v2/cmpserver/apiclient"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// drainTime bounds how long the rest of a refused archive is read.
const drainTime = 3 * time.Second

// appStream is one metadata message, then the chunks of a gzipped tar archive.
type appStream interface {
	Recv() (*apiclient.AppStreamRequest, error)
	Context() context.Context
}

// receive copies a request's archive, and verifies its checksum.
func receive(ctx context.Context, stream appStream, archive io.Writer) (*apiclient.ManifestRequestMetadata, error) {
	var header *apiclient.AppStreamRequest
	if err := until(ctx, func() (err error) { header, err = stream.Recv(); return err }); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	metadata := header.GetMetadata()
	if metadata == nil {
		return nil, status.Error(codes.InvalidArgument, "the request does not start with its metadata")
	}
	return metadata, until(ctx, func() error { return copyChunks(stream, metadata, archive) })
}

func copyChunks(stream appStream, metadata *apiclient.ManifestRequestMetadata, archive io.Writer) error {
	hash := sha256.New()
	var size int64
	for {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if message.GetFile() == nil {
			return status.Error(codes.InvalidArgument, "the request has a second header in place of the repository")
		}
		chunk := message.GetFile().Chunk
		if _, err := archive.Write(chunk); err != nil {
			return err
		}
		hash.Write(chunk)
		size += int64(len(chunk))
	}
	if hex.EncodeToString(hash.Sum(nil)) != metadata.Checksum {
		return status.Errorf(codes.DataLoss, "the repository's archive does not match its checksum: %d of %d bytes arrived",
			size, metadata.Size_)
	}
	return nil
}

// drain reads what is left of a refused request. If we answered while Argo CD was still sending, it would show "EOF" and not the reason.
func drain(ctx context.Context, stream appStream) {
	if ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, drainTime)
	defer cancel()
	_ = until(ctx, func() error { // it always ends in an error, and the refusal matters more
		for {
			if _, err := stream.Recv(); err != nil {
				return err
			}
		}
	})
}

// until gives up waiting for a read when ctx ends. The read itself ends when the handler returns.
func until(ctx context.Context, read func() error) error {
	done := make(chan error, 1)
	go func() { done <- read() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
