package ui_test

import (
	"testing"

	"github.com/provedby/provedby/qa"
	"github.com/provedby/provedby/qa/internal/qatest"
)

func TestABehaviourLinksItsRelatives(t *testing.T) {
	t.Attr("requirement", "PB-UI-030")
	s := (&shop{t: t}).serve(qa.Options{Dir: qatest.Levels(t, "")}, "")
	s.ingest(qatest.Run("fail tests/coupon.test.js cart/FR-001 checks"))

	top := s.get("/behaviour?level=1").follow("#12")
	top.is("h1", "#12 failing")
	top.is(".notice small", "Held back by cart/FR-001")
	top.says("main", "through dsn~tax")
	top.follow("cart/FR-001").is("#parents a", "REQ 001")
	top.follow("List all that is below it").is("tbody th", "dsn~tax | REQ 001 | cart/FR-001")
	top.follow("Find all its tests").says(".total", "2 tests")

	middle := top.follow("REQ 001")
	middle.is("#children a", "cart/FR-001 | dsn~tax")
	middle.follow("Plan tests for this").says("#plan", "2 of 3 tests", "it rests on")
	s.get("/behaviour").follow("2 children").is("tbody th", "dsn~tax | cart/FR-001")
	s.get("/behaviour/cart/FR-001").is("h1", "cart/FR-001 failing")
}
