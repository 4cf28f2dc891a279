package controller

import (
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/quintet-dev/quintet/pkg/suspend"
	"github.com/quintet-dev/quintet/services/appgroup/api/v1alpha1"
	"github.com/quintet-dev/quintet/services/appgroup/internal/plan"
)

// cleanUp removes what ended runs have left. It must follow the saving of the record.
func (p *pass) cleanUp(ctx context.Context) error {
	deleting := p.Group.DeletionTimestamp != nil
	if suspend.Requested(p.Group) && !deleting {
		return nil
	}
	err := p.sweepJobs(ctx, p.client, client.MatchingFields{byOwner: plan.LabelValue(p.Group.Name)})
	if err != nil {
		return err
	}
	// While a spec is being planned, its charts are staged and not yet in the record.
	if deleting || p.Record.Generation != p.Group.Generation || p.Record.Current().Active() {
		return nil
	}
	err = p.sweepSources(ctx, p.Releases)
	if err != nil {
		return err
	}
	if p.Record.Forward == nil || p.Record.Forward.Phase != plan.Succeeded {
		return nil
	}
	// Orkestra's last success is now out of date, and must never be rolled back to.
	return p.edit(ctx, p.Group, func() {
		delete(p.Group.Annotations, v1alpha1.LastSuccessfulAnnotation)
		delete(p.Group.Annotations, plan.OldLastSuccessfulAnnotation)
	})
}

func (p *pass) beginTeardown(ctx context.Context) error {
	p.tasks.dropAll(p.Group.Name)
	var known plan.Inventory
	if !p.records.exists() {
		labelled, err := p.surveyor.Labelled(ctx, p.Group.Name)
		if err != nil {
			return err
		}
		known = plan.Known(p.Group, p.Record, labelled)
	}
	p.Record.TearDown(p.Group, known)
	return nil
}

// finishDeletion follows a teardown. The record and then the finalizer go last, so a crash repeats the rest.
func (p *pass) finishDeletion(ctx context.Context) error {
	if p.records.exists() {
		err := p.records.save(ctx)
		if err != nil {
			return err
		}
	}
	err := p.sweepJobs(ctx, p.live, client.MatchingLabels(plan.Labels(p.Group.Name)))
	if err != nil {
		return err
	}
	labelled, err := p.surveyor.Labelled(ctx, p.Group.Name)
	if err != nil {
		return err
	}
	err = p.sweepSources(ctx, labelled)
	if err != nil {
		return err
	}
	err = p.history.Delete(ctx, historySource(p.Group))
	if err != nil {
		return fmt.Errorf("delete the history: %w", err)
	}
	err = p.records.discard(ctx)
	if err != nil {
		return err
	}
	return p.edit(ctx, p.Group, func() { p.Group.Finalizers = slices.DeleteFunc(p.Group.Finalizers, isOurFinalizer) })
}
