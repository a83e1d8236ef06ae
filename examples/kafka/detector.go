package main

import (
	"time"

	"github.com/govalues/decimal"

	"github.com/streamgen-dev/streamgen/runtime"
)

// history is how long a payment is remembered, and so the longest span that a rule may have.
const history = time.Hour

// Detector raises an alert when an account spends more than a rule's limit within the rule's span.
type Detector struct{}

// ProcessBroadcastElement carries out a command. A wrong one is set aside, so that a typo cannot stop the service.
func (*Detector) ProcessBroadcastElement(ctx *DetectorBroadcastContext, command Command, out *DetectorCollector) error {
	rule := Rule{Minutes: command.Minutes.V, Limit: command.Limit.V}
	switch {
	case command.Action == "set" && command.Rule.Valid && command.Limit.Valid && rule.fitsHistory():
		ctx.Rules().Put(command.Rule.V, rule)
	case command.Action == "delete" && ctx.Rules().Contains(command.Rule.V):
		ctx.Rules().Delete(command.Rule.V)
	case command.Action == "flush":
		return ctx.ForEachKey(func(account *DetectorContext) error { return flush(account, out) })
	default:
		out.Refused(command)
	}
	return nil
}

func (*Detector) ProcessElement(ctx *DetectorContext, payment Payment, out *DetectorCollector) error {
	ctx.Recent().Append(payment)
	ctx.RegisterEventTimer(payment.At.Add(history))
	for name, rule := range ctx.Rules().All() {
		spent, err := spentAfter(ctx, payment.At.Add(-time.Duration(rule.Minutes)*time.Minute))
		if err != nil {
			return err
		}
		if spent.Cmp(rule.Limit) > 0 {
			out.Collect(Alert{At: payment.At, Account: payment.Account, Rule: name, Spent: spent})
		}
	}
	return nil
}

// OnTimer forgets the payments that no rule can reach any more. They are in time order, however they arrived.
func (*Detector) OnTimer(ctx *DetectorContext, timer runtime.Timer, out *DetectorCollector) error {
	recent := ctx.Recent()
	for recent.Len() > 0 && !recent.At(0).At.Add(history).After(timer.At) {
		recent.DropFirst(1)
	}
	return nil
}

func (r Rule) fitsHistory() bool { return r.Minutes > 0 && float64(r.Minutes) <= history.Minutes() }

// flush reports what is remembered of an account, and forgets it.
func flush(ctx *DetectorContext, out *DetectorCollector) error {
	spent, err := spentAfter(ctx, time.Time{})
	if err != nil {
		return err
	}
	out.Flushed(Flushed{At: ctx.Timestamp(), Account: ctx.Key(), Payments: int64(ctx.Recent().Len()), Spent: spent})
	for payment := range ctx.Recent().All() {
		ctx.DeleteEventTimer(payment.At.Add(history))
	}
	ctx.Recent().Clear()
	return nil
}

func spentAfter(ctx *DetectorContext, start time.Time) (spent decimal.Decimal, err error) {
	for payment := range ctx.Recent().All() {
		if payment.At.After(start) {
			if spent, err = spent.AddExact(payment.Amount, max(spent.Scale(), payment.Amount.Scale())); err != nil {
				return spent, err
			}
		}
	}
	return spent, nil
}
