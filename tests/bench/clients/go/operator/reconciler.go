package main

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	apps "k8s.io/client-go/applyconfigurations/apps/v1"
	core "k8s.io/client-go/applyconfigurations/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type reconciler struct {
	client.Client
	// Whether to leave out an apply that the cache shows would change nothing.
	compares   bool
	reconciled func(client.ObjectKey)
}

func (r *reconciler) Reconcile(ctx context.Context, app *App) (ctrl.Result, error) {
	if !app.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, nil
	}
	key := client.ObjectKeyFromObject(app)
	if err := apply(ctx, r, key, configMap(app), &corev1.ConfigMap{}, core.ExtractConfigMap); err != nil {
		return ctrl.Result{}, err
	}
	if err := apply(ctx, r, key, service(app), &corev1.Service{}, core.ExtractService); err != nil {
		return ctrl.Result{}, err
	}
	applied, cached := deployment(app), &appsv1.Deployment{}
	if err := apply(ctx, r, key, applied, cached, apps.ExtractDeployment); err != nil {
		return ctrl.Result{}, err
	}

	status := AppStatus{
		ObservedGeneration: app.Generation,
		ReadyReplicas:      cached.Status.ReadyReplicas,
		Address:            fmt.Sprintf("%s.%s.svc", app.Name, app.Namespace),
	}
	if applied.Status != nil && applied.Status.ReadyReplicas != nil {
		status.ReadyReplicas = *applied.Status.ReadyReplicas
	}
	if app.Status == nil || *app.Status != status {
		patch := client.MergeFrom(app.DeepCopy())
		app.Status = &status
		if err := r.Status().Patch(ctx, app, patch); err != nil {
			return ctrl.Result{}, err
		}
	}
	r.reconciled(key)
	return ctrl.Result{}, nil
}

// apply fills `cached` if it compares, and puts the server's answer into `wanted` if it writes.
func apply[O client.Object, C runtime.ApplyConfiguration](
	ctx context.Context, r *reconciler, key client.ObjectKey,
	wanted C, cached O, extract func(O, string) (C, error),
) error {
	if r.compares {
		if err := r.Get(ctx, key, cached); client.IgnoreNotFound(err) != nil {
			return err
		} else if err == nil {
			owned, err := extract(cached, manager)
			if err != nil || equality.Semantic.DeepEqual(owned, wanted) {
				return err
			}
		}
	}
	return r.Apply(ctx, wanted, client.FieldOwner(manager), client.ForceOwnership)
}
