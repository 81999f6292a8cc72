package api

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/provedby/provedby/qa"
)

var statuses = map[qa.Code]int{
	qa.NotFound:            http.StatusNotFound,
	qa.InvalidRequest:      http.StatusUnprocessableEntity,
	qa.InvalidReport:       http.StatusUnprocessableEntity,
	qa.NothingToRun:        http.StatusUnprocessableEntity,
	qa.JobNotAllowed:       http.StatusForbidden,
	qa.SuiteBlocked:        http.StatusForbidden,
	qa.PolicyViolation:     http.StatusConflict,
	qa.UnpushedWork:        http.StatusConflict,
	qa.BranchUnavailable:   http.StatusConflict,
	qa.IdempotencyConflict: http.StatusConflict,
	qa.ProjectUnreadable:   http.StatusConflict,
	qa.RunnerNotReady:      http.StatusServiceUnavailable,
	qa.ProviderRefused:     http.StatusBadGateway,
	qa.OutcomeUnknown:      http.StatusBadGateway,
	qa.StorageFull:         http.StatusInsufficientStorage,
}

// Explain returns the status and the body that answer an error of the service.
// It logs a fault that is no refusal, and keeps its text from the caller.
func Explain(err error) (int, *qa.Error) {
	if refusal := qa.Refusal(err); refusal != nil {
		return statuses[refusal.Code], refusal
	}
	if !errors.Is(err, context.Canceled) {
		slog.Error("a request failed", "error", err)
	}
	return http.StatusInternalServerError, &qa.Error{Code: "internal_error", Message: "the service failed; its log says why"}
}

type refusal = qa.Error

// Problem is a refusal with its status.
type Problem struct {
	refusal
	status int
}

func (p *Problem) Error() string { return p.Message }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.status }

// newProblem words the refusals that come before the service is called. It
// leaves out the offending values, which can be whole reports.
func newProblem(status int, message string, faults ...error) huma.StatusError {
	code := qa.Code(strings.ReplaceAll(strings.ToLower(http.StatusText(status)), " ", "_"))
	if status == http.StatusBadRequest || status == http.StatusUnprocessableEntity {
		code = qa.InvalidRequest
	}
	var details []string
	for _, fault := range faults[:min(len(faults), 5)] {
		if detail, ok := errors.AsType[*huma.ErrorDetail](fault); ok {
			details = append(details, detail.Location+": "+detail.Message)
		}
	}
	if len(details) > 0 {
		message = strings.Join(details, "; ") + ". /v1/openapi.json has what the route takes"
	}
	return &Problem{qa.Error{Code: code, Message: message}, status}
}

func fail(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = marshal(w, newProblem(status, message)) // the client has gone
}
