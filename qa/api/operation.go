package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

// The limits of a request's body.
const (
	maxBody       = 1 << 20
	maxChangeBody = 16 << 20
	maxIngestBody = 256 << 20
)

// bodyLimits has the operations that take more than maxBody.
var bodyLimits = map[string]int64{
	"investigate_changes": maxChangeBody,
	"ingest_run":          maxIngestBody,
	"put_semantic_index":  maxIngestBody,
}

// The tags of the operations. The first four mark MCP tools, which are named by their IDs.
const (
	TagRead = "read"
	// TagRunner reads too, and is of no use to a project with no runner. Nor is TagDispatch.
	TagRunner   = "runner"
	TagDispatch = "dispatch"
	// TagLocal runs tests on this machine, and is never served over HTTP.
	TagLocal = "local"
	// TagProof marks a part of what an inspecting operation returns.
	TagProof = "proof"
	// TagSystem is for CI and monitoring.
	TagSystem = "system"
)

// add makes a method of the service an operation, at a route of the form "METHOD PATH".
func add[I, O any](a *API, route, id, tag string, call func(context.Context, I) (*O, error), description string) {
	method, path, _ := strings.Cut(route, " ")
	op := huma.Operation{
		Method: method, Path: path, OperationID: id, Tags: []string{tag}, Description: description,
		MaxBodyBytes: cmp.Or(bodyLimits[id], maxBody), BodyReadTimeout: 5 * time.Minute,
	}
	if tag == TagDispatch {
		op.DefaultStatus = http.StatusAccepted
	}
	huma.Register(a.huma, op, func(ctx context.Context, in *I) (*struct{ Body *O }, error) {
		out, err := call(ctx, *in)
		if err != nil {
			status, refusal := Explain(err)
			return nil, &Problem{*refusal, status}
		}
		return &struct{ Body *O }{out}, nil
	})
}

// body adapts a method whose input is the request's body.
func body[B, O any](call func(context.Context, B) (*O, error)) func(context.Context, struct{ Body B }) (*O, error) {
	return func(ctx context.Context, in struct{ Body B }) (*O, error) { return call(ctx, in.Body) }
}

// bare adapts a method with no input.
func bare[O any](call func(context.Context) (*O, error)) func(context.Context, struct{}) (*O, error) {
	return func(ctx context.Context, _ struct{}) (*O, error) { return call(ctx) }
}
