package githubtest

import "net/http"

// PagesBuild is the call that requests a build of the Pages site.
const PagesBuild = "POST /repos/acme/widget/pages/builds"

func (s *Server) requestBuild(http.Header, *http.Request) (int, any) {
	return http.StatusCreated, map[string]string{"status": "queued"}
}
