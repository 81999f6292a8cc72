package api_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/api"
	"github.com/provedby/provedby/qa/internal/qatest"
)

func TestAnyIDStandsInARoute(t *testing.T) {
	t.Attr("requirement", "PB-QA-041")
	h := handler(t, api.Access{}, qa.Options{Dir: qatest.Levels(t, "")})
	paths := map[string]string{"cart/FR-001": "cart/FR-001"}
	for _, id := range qatest.LevelIDs {
		paths[url.PathEscape(id)] = id
	}
	for path, id := range paths {
		for _, target := range []string{
			"/v1/behaviours/" + path, "/v1/behaviours/" + path + "/proof?limit=1",
			"/v1/qa/neighborhood?id=" + url.QueryEscape(id),
		} {
			if body := send(t, h, "GET "+target).Body.String(); !strings.Contains(body, `{"id":"`+id+`"`) {
				t.Errorf("%s gives %s", target, body)
			}
		}
	}
}
