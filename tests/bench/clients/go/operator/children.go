// An App's children, as in ../../python/app_children.py.

package main

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	apps "k8s.io/client-go/applyconfigurations/apps/v1"
	core "k8s.io/client-go/applyconfigurations/core/v1"
	meta "k8s.io/client-go/applyconfigurations/meta/v1"
)

const managedBy = "app.kubernetes.io/managed-by"

func selector(app *App) map[string]string {
	return map[string]string{"app.kubernetes.io/name": app.Name}
}

func childLabels(app *App) map[string]string {
	all := selector(app)
	all[managedBy] = manager
	return all
}

func owner(app *App) *meta.OwnerReferenceApplyConfiguration {
	return meta.OwnerReference().
		WithAPIVersion(groupVersion.String()).WithKind("App").WithName(app.Name).WithUID(app.UID).
		WithController(true).WithBlockOwnerDeletion(true)
}

func configMap(app *App) *core.ConfigMapApplyConfiguration {
	return core.ConfigMap(app.Name, app.Namespace).
		WithLabels(childLabels(app)).WithOwnerReferences(owner(app)).
		WithData(map[string]string{"app.conf": app.Spec.Config})
}

func service(app *App) *core.ServiceApplyConfiguration {
	port := core.ServicePort().
		WithName("http").WithPort(80).WithProtocol(corev1.ProtocolTCP).
		WithTargetPort(intstr.FromString("http"))
	return core.Service(app.Name, app.Namespace).
		WithLabels(childLabels(app)).WithOwnerReferences(owner(app)).
		WithSpec(core.ServiceSpec().
			WithClusterIP(corev1.ClusterIPNone).WithSelector(selector(app)).WithPorts(port))
}

func deployment(app *App) *apps.DeploymentApplyConfiguration {
	container := core.Container().
		WithName("app").WithImage(app.Spec.Image).
		WithPorts(core.ContainerPort().
			WithName("http").WithContainerPort(app.Spec.Port).WithProtocol(corev1.ProtocolTCP)).
		WithEnv(core.EnvVar().WithName("CONFIG").WithValue("/etc/app/app.conf")).
		WithResources(core.ResourceRequirements().WithRequests(corev1.ResourceList{
			corev1.ResourceCPU:    resource.MustParse("100m"),
			corev1.ResourceMemory: resource.MustParse("128Mi"),
		})).
		WithVolumeMounts(core.VolumeMount().WithName("config").WithMountPath("/etc/app"))
	volume := core.Volume().
		WithName("config").WithConfigMap(core.ConfigMapVolumeSource().WithName(app.Name))
	return apps.Deployment(app.Name, app.Namespace).
		WithLabels(childLabels(app)).WithOwnerReferences(owner(app)).
		WithSpec(apps.DeploymentSpec().
			WithReplicas(app.Spec.Replicas).
			WithSelector(meta.LabelSelector().WithMatchLabels(selector(app))).
			WithTemplate(core.PodTemplateSpec().
				WithLabels(childLabels(app)).
				WithSpec(core.PodSpec().WithContainers(container).WithVolumes(volume))))
}
