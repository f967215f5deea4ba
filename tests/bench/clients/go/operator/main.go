// The operator of the `operator` scenario, in controller-runtime. The argument is "apply", to send
// every child in each reconcile, or "compare", to send only those that differ from the cache.
package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"
	goruntime "runtime"
	"runtime/debug"
	"strconv"
	"sync"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const manager = "bench"

func main() {
	if len(os.Args) != 2 || (os.Args[1] != "apply" && os.Args[1] != "compare") {
		log.Fatal("give one argument: apply or compare")
	}
	fmt.Printf("ready %q\n", versions())
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		go operate(os.Args[1] == "compare")
	}
}

func operate(compares bool) {
	errorsOnly := &slog.HandlerOptions{Level: slog.LevelError}
	ctrl.SetLogger(logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, errorsOnly)))
	scheme.Scheme.AddKnownTypes(groupVersion, &App{}, &AppList{})
	metav1.AddToGroupVersion(scheme.Scheme, groupVersion)

	ours := cache.ByObject{Label: labels.SelectorFromSet(labels.Set{managedBy: manager})}
	if compares {
		// A comparison needs the children's managedFields, which are otherwise dead weight.
		ours.Transform = func(object any) (any, error) { return object, nil }
	}
	// By default there is no rate limit, and built-in kinds are listed and watched in protobuf.
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		Metrics: metrics.Options{BindAddress: "0"},
		Cache: cache.Options{
			DefaultTransform: cache.TransformStripManagedFields(),
			ByObject: map[client.Object]cache.ByObject{
				&corev1.ConfigMap{}: ours, &corev1.Service{}: ours, &appsv1.Deployment{}: ours,
			},
		},
		// A comparison with a cache that is behind would send the child again.
		Client: client.Options{Cache: &client.CacheOptions{EnableReadYourWritesConsistency: &compares}},
	})
	check(err)
	r := &reconciler{mgr.GetClient(), compares, doneAfter(number("BENCH_BURST"))}
	check(ctrl.NewControllerManagedBy(mgr).
		For(&App{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Owns(&corev1.ConfigMap{}).
		Owns(&corev1.Service{}).
		Owns(&appsv1.Deployment{}).
		WithOptions(controller.Options{MaxConcurrentReconciles: number("BENCH_WORKERS")}).
		Complete(reconcile.AsReconciler(mgr.GetClient(), r)))
	check(mgr.Start(context.Background()))
}

// doneAfter returns a function that tells the driver once it has been given `count` distinct keys.
func doneAfter(count int) func(client.ObjectKey) {
	var lock sync.Mutex
	seen := map[client.ObjectKey]bool{}
	return func(key client.ObjectKey) {
		lock.Lock()
		defer lock.Unlock()
		if !seen[key] {
			seen[key] = true
			if len(seen) == count {
				fmt.Println("done")
			}
		}
	}
}

func versions() string {
	build, _ := debug.ReadBuildInfo()
	for _, module := range build.Deps {
		if module.Path == "sigs.k8s.io/controller-runtime" {
			return "controller-runtime " + module.Version + ", " + goruntime.Version()
		}
	}
	return goruntime.Version()
}

func number(variable string) int {
	value, err := strconv.Atoi(os.Getenv(variable))
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
