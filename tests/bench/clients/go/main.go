// client-go's shared informer with default settings. The argument is "json" or "protobuf".
package main

import (
	"context"
	"log"
	"os"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
)

var contentTypes = map[string]string{
	"json":     runtime.ContentTypeJSON,
	"protobuf": runtime.ContentTypeProtobuf,
}

func main() {
	if len(os.Args) != 2 || contentTypes[os.Args[1]] == "" {
		log.Fatal("give one argument: json or protobuf")
	}
	run(func(p *probe) cache.Store { return watch(p, contentTypes[os.Args[1]]) })
}

// watch builds what the informer factory would, without compiling a client for every API group.
func watch(p *probe, contentType string) cache.Store {
	scheme := runtime.NewScheme()
	check(corev1.AddToScheme(scheme))
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	check(err)
	config.APIPath = "/api"
	config.GroupVersion = &corev1.SchemeGroupVersion
	config.ContentType = contentType
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.RESTClientFor(config)
	check(err)

	source := cache.NewListWatchFromClient(client, "pods", metav1.NamespaceAll, fields.Everything())
	indexers := cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}
	if onCluster {
		indexers["node"] = func(object any) ([]string, error) {
			return []string{object.(*corev1.Pod).Spec.NodeName}, nil
		}
	}
	informer := cache.NewSharedIndexInformer(source, &corev1.Pod{}, 0, indexers)
	handle := func(object any) { read(p, object.(*corev1.Pod)) }
	_, err = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    handle,
		DeleteFunc: handle,
		UpdateFunc: func(before, after any) {
			// A relist repeats every object.
			if before.(*corev1.Pod).ResourceVersion != after.(*corev1.Pod).ResourceVersion {
				handle(after)
			}
		},
	})
	check(err)
	go informer.RunWithContext(context.Background())
	return informer.GetStore()
}

func read(p *probe, pod *corev1.Pod) {
	if !onCluster {
		p.handle(pod.Name, string(pod.Status.Phase))
		return
	}
	letters := 0
	for i := range pod.Spec.Containers {
		letters += len(pod.Spec.Containers[i].Image)
	}
	for i := range pod.Status.Conditions {
		letters += len(pod.Status.Conditions[i].Status)
	}
	for key, value := range pod.Labels {
		letters += len(key) + len(value)
	}
	p.handle(pod.Name, strconv.Itoa(letters))
}

// readAll copies each pod into a list, as controller-runtime's cache does, and then reads the list.
func readAll(p *probe, store cache.Store) {
	cached := store.List()
	pods := make([]corev1.Pod, len(cached))
	for i, object := range cached {
		object.(*corev1.Pod).DeepCopyInto(&pods[i])
	}
	for i := range pods {
		read(p, &pods[i])
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
