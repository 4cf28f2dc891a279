// Package rollout stages one change to a source object across the targets that
// depend on it: a few at a time, wave by wave, stopping when they break.
//
// [Decide] is the whole algorithm, and is pure. Its memory is a [Mark] in the
// annotations of each target that has moved and is not yet healthy, so a
// restart loses nothing. A preview calls it directly. A controller calls it
// through a [Gate], which keeps the cap while the cache lags and exports the
// metrics.
//
// Reconcile the source whenever it or one of its targets changes:
//
//	source := rollout.Source{Kind: "Package", Namespace: ns, Name: name, Revision: image}
//	policy := rollout.PolicyOf(pkg)
//	decision, err := gate.Decide(ctx, source, policy, now, func() ([]rollout.Target, error) {
//		// From the cache: NewTarget for each, with Current and Health filled in.
//	})
//
// Then act on the decision:
//
//   - For each of decision.Moves, write the new value and [Mark.Apply] in one
//     request, guarded by resourceVersion. A failed write needs no bookkeeping:
//     the target keeps its slot and is offered again.
//   - For each of decision.Remarks, write only the mark, guarded likewise.
//   - Put decision.Counts and [Decision.Outcome] in the source's status, and
//     look again after decision.RequeueAfter unless that is zero.
//   - Call [Gate.Forget] when the source is deleted.
//
// Where targets have a reconciler of their own, it moves at once unless
// [Policy.Staged]. Otherwise it keeps the old value until [Gate.Slot] says yes,
// and calls [Remark] when it does not move. The source's reconciler enqueues the
// targets in decision.Moves and decision.Remarks.
package rollout
