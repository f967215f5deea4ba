// The custom kind, with the methods that controller-gen would add.

package main

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var groupVersion = schema.GroupVersion{Group: "bench.example.com", Version: "v1"}

type App struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              AppSpec    `json:"spec"`
	Status            *AppStatus `json:"status,omitempty"`
}

type AppSpec struct {
	Image    string `json:"image"`
	Replicas int32  `json:"replicas"`
	Port     int32  `json:"port"`
	Config   string `json:"config"`
}

type AppStatus struct {
	ObservedGeneration int64  `json:"observedGeneration"`
	ReadyReplicas      int32  `json:"readyReplicas"`
	Address            string `json:"address"`
}

type AppList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []App `json:"items"`
}

func (a *App) DeepCopy() *App {
	out := *a
	a.ObjectMeta.DeepCopyInto(&out.ObjectMeta)
	if a.Status != nil {
		out.Status = new(*a.Status)
	}
	return &out
}

func (a *App) DeepCopyObject() runtime.Object {
	return a.DeepCopy()
}

func (l *AppList) DeepCopyObject() runtime.Object {
	out := *l
	l.ListMeta.DeepCopyInto(&out.ListMeta)
	out.Items = make([]App, len(l.Items))
	for i := range l.Items {
		out.Items[i] = *l.Items[i].DeepCopy()
	}
	return &out
}
