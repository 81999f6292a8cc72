package main

import (
	"context"
	"errors"

	"github.com/provedby/provedby/generator/plan"
	"github.com/provedby/provedby/qa"
)

// prove runs a plan, stores its results for this work tree, and prints the verdicts that moved.
func (a *app) prove(ctx context.Context, planned *plan.Plan, opts plan.RunOptions) (*plan.Outcome, error) {
	if len(planned.Commands) == 0 {
		return plan.NewPlanner(".").Run(ctx, planned, opts) // there is nothing to store
	}
	service, err := qa.Open(ctx, a.serviceOptions(""))
	if err != nil {
		return nil, err
	}
	proof, err := service.Prove(ctx, planned, opts)
	if err := errors.Join(err, service.Close()); err != nil {
		return nil, err
	}
	if proof.Outdated {
		a.remarkf("note: code was written while the tests ran, so only what did not pass counts; " +
			"run them again, and have git ignore what they write")
	}
	if proof.RunID == "" {
		return proof.Outcome, nil
	}
	return proof.Outcome, a.show(nil, func(out printer) { printMoves(out, proof.Moves) })
}

func printMoves(out printer, moves []qa.Move) {
	const most = 50
	out.linef("")
	if len(moves) == 0 {
		out.linef("No verdict moved.")
	}
	for _, move := range moves[:min(len(moves), most)] {
		out.linef("%s: %s -> %s", move.ID, move.From, move.To)
	}
	if len(moves) > most {
		out.linef("and %d more", len(moves)-most)
	}
}
