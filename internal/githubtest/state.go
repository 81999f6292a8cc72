package githubtest

import "slices"

// These methods take the server's lock. A test needs them where the calls come from
// another process, since the race detector then sees nothing that orders them.

// SetFaults replaces the faults that answer the next calls.
func (s *Server) SetFaults(faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Faults = slices.Clone(faults)
}

// SetPulls replaces the state of each pull request.
func (s *Server) SetPulls(pulls map[string]string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Pulls = pulls
}

// Called returns the calls so far.
func (s *Server) Called() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.Calls)
}

// Posted returns the comments that there are.
func (s *Server) Posted() []Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.Comments)
}
