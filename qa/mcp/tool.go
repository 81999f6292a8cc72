package mcp

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/api"
	"github.com/provedby/provedby/qa/reply"
)

// defaultLimit is shorter than the API's, since every item costs an agent context.
const defaultLimit = 20

// tool is one operation of the API.
type tool struct {
	described *huma.OpenAPI
	op        *huma.Operation
	input     *objectSchema
	caller    api.Caller
}

func (t tool) describe() *sdk.Tool {
	description := t.op.Description
	if t.input.Properties["cursor"] != nil {
		description += " For more, pass next_cursor as cursor."
	}
	reads := t.op.Tags[0] == api.TagRead || t.op.Tags[0] == api.TagRunner
	// It has no output schema, which would cost an agent more context than all the rest. The API has them.
	return &sdk.Tool{
		Name:        t.op.OperationID,
		Description: description,
		InputSchema: t.input,
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: reads, DestructiveHint: new(false), OpenWorldHint: new(!reads)},
	}
}

func (t tool) call(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	target, body, err := t.request(req.Params.Arguments)
	if err != nil {
		return refusal(reply.InvalidRequest, err)
	}
	status, answer, err := t.caller.Call(ctx, t.op.Method, target, body)
	if err != nil {
		return refusal("service_unavailable", err)
	}
	if status >= http.StatusMultipleChoices {
		return result(answer, true), nil
	}
	answer, err = shorten(answer)
	return result(answer, false), err
}

// request puts each argument where the route takes it: in the path, the query or the body.
// The API checks their values.
func (t tool) request(raw []byte) (target string, body []byte, err error) {
	var given map[string]jsontext.Value
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return "", nil, fmt.Errorf("the arguments of %s are no JSON object", t.op.OperationID)
	}
	args := map[string]jsontext.Value{}
	if t.input.Properties["limit"] != nil {
		args["limit"] = jsontext.Value(strconv.Itoa(defaultLimit))
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if t.input.Properties[name] == nil {
			known := slices.Sorted(maps.Keys(t.input.Properties))
			return "", nil, fmt.Errorf("%s has no argument %q; it takes %q", t.op.OperationID, name, known)
		}
		if given[name].Kind() != jsontext.KindNull {
			args[name] = given[name]
		}
	}
	target = t.op.Path
	query := url.Values{}
	for _, p := range t.op.Parameters {
		values := texts(args[p.Name])
		delete(args, p.Name)
		switch p.In {
		case "query":
			query[p.Name] = values
		case "path":
			target, err = t.fillPath(target, p.Name, values)
			if err != nil {
				return "", nil, err
			}
		}
	}
	if t.op.RequestBody != nil {
		body, err = json.Marshal(args)
	}
	return target + "?" + query.Encode(), body, err
}

// fillPath puts a value in the place of {name}. It makes sure that the path does not become another route's.
func (t tool) fillPath(path, name string, values []string) (string, error) {
	if len(values) != 1 || values[0] == "" {
		return "", fmt.Errorf("%s needs one %s", t.op.OperationID, name)
	}
	before, after, _ := strings.Cut(path, "{"+name+"}")
	if t.described.Paths[before+values[0]+after] != nil {
		return "", fmt.Errorf("nothing has the %s %q", name, values[0])
	}
	// Dots are escaped too, because of "..".
	return before + strings.ReplaceAll(url.PathEscape(values[0]), ".", "%2E") + after, nil
}

// texts writes an argument as a query does: a list gives several values.
func texts(value jsontext.Value) []string {
	var text string
	var list []string
	switch {
	case value == nil:
		return nil
	case json.Unmarshal(value, &text) == nil:
		return []string{text}
	case json.Unmarshal(value, &list) == nil:
		return list
	default:
		return []string{string(value)}
	}
}

func refusal(code reply.Code, cause error) (*sdk.CallToolResult, error) {
	answer, err := json.Marshal(qa.Error{Code: code, Message: cause.Error()}, jsontext.AllowInvalidUTF8(true))
	return result(answer, true), err
}

func result(answer jsontext.Value, refused bool) *sdk.CallToolResult {
	text := &sdk.TextContent{Text: string(answer)}
	return &sdk.CallToolResult{Content: []sdk.Content{text}, StructuredContent: answer, IsError: refused}
}
