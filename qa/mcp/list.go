package mcp

import (
	"context"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/provedby/provedby/qa/api"
	"github.com/provedby/provedby/qa/dispatch"
)

// toolList leaves out of the list of tools those that would only refuse, as the registry now is.
type toolList struct {
	caller api.Caller
	tagOf  map[string]string
}

func (l toolList) keepUseful(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, req)
		if list, isList := result.(*sdk.ListToolsResult); isList && err == nil {
			useless := l.uselessTags(ctx)
			list.Tools = slices.DeleteFunc(slices.Clone(list.Tools), func(t *sdk.Tool) bool {
				return slices.Contains(useless, l.tagOf[t.Name])
			})
		}
		return result, err
	}
}

func (l toolList) uselessTags(ctx context.Context) []string {
	var policy dispatch.RunnerPolicy
	status, answer, err := l.caller.Call(ctx, http.MethodGet, "/v1/runner/policy", nil)
	isKnown := err == nil && status == http.StatusOK && json.Unmarshal(answer, &policy) == nil
	switch {
	case isKnown && policy.Provider == "" && policy.Local:
		return []string{api.TagRunner, api.TagDispatch}
	case isKnown && policy.Local:
		return nil
	default:
		return []string{api.TagLocal}
	}
}
