package mcp_test

import (
	"testing"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/api"
	"github.com/provedby/provedby/qa/internal/qatest"
)

func TestAnyIDIsAnArgument(t *testing.T) {
	t.Attr("requirement", "PB-QA-041")
	routes := api.New(qatest.Open(t, qa.Options{Dir: qatest.Levels(t, "")}), "1")
	session := serve(t, routes, routes)
	for _, id := range qatest.LevelIDs {
		if got, _ := call(t, session, "inspect_behaviour", object{"id": id}); got["id"] != id {
			t.Errorf("%s gives %v", id, got)
		}
	}
	if got, _ := call(t, session, "list_behaviours", object{"under": "#12"}); got["total"] != 3.0 {
		t.Errorf("below #12 are %v", got)
	}
}
