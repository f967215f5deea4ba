# A valid body for each built-in kind that is stored. `NUMBER` makes a name unique.
# Protection finalizers and a Node's taint are there already, as the fake does not add them.
parts:
  - &labels {app: web}
  - &selector {matchLabels: *labels}
  - &container
    name: web
    image: "web:1"
    args: [serve]
    env: [{name: A, value: b}, {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]
    ports: [{containerPort: 80}]
    resources: {limits: {cpu: 0.5, memory: 1024Mi}}
    readinessProbe: {httpGet: {port: http}}
    volumeMounts: [{name: data, mountPath: /data}]
  - &pod {containers: [*container], volumes: [{name: data, configMap: {name: data}}]}
  - &template {metadata: {labels: *labels}, spec: *pod}
  - &job {template: {spec: {<<: *pod, restartPolicy: Never}}}
  - &rules [{apiGroups: [""], resources: [pods], verbs: [get]}]
  - &binding {roleRef: {kind: ClusterRole, name: reader}, subjects: [{kind: User, name: ada}]}
  - &target {apiVersion: apps/v1, kind: Deployment, name: web}
  - &bolts [{apiGroups: [none.example.com], apiVersions: [v1], resources: [bolts], operations: [CREATE]}]
  - &webhooks
    - name: bolts.example.com
      clientConfig: {service: {namespace: default, name: hooks}}
      rules: *bolts
      sideEffects: None
      admissionReviewVersions: [v1]
  - &claim {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpus}}]}}
kinds:
  APIService:
    metadata: {name: v1.gNUMBER.example.com}
    spec: {group: gNUMBER.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 10}
  CSIDriver: {spec: {podInfoOnMount: true}}
  CSINode: {spec: {drivers: [{name: disks.example.com, nodeID: a}]}}
  CSIStorageCapacity: {storageClassName: fast, capacity: 1.5Gi}
  CertificateSigningRequest:
    spec: {signerName: example.com/signer, usages: [client auth], request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHTE1EOENBUUF3RERFS01BZ0dBMVVFQXd3QllUQXFNQVVHQXl0bGNBTWhBUEJUQnBkL0ZqMWlzSkJSYTRIZApoUWdVVy9EQm9OQkoybVRaUFQ5Y1Zqcm9vQUF3QlFZREsyVndBMEVBanpVUzVocUwyNnFVMWNNR2JmcndJek0rCjYwOWNzamEwTFV6TEg4VGNzRW1OcWx1UmY4cXhyZEt2Yk5ON3ZBaENBWnlRdTd2dTRnTG5OUWhpZU8yWUJRPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==}
  ClusterRole: {rules: *rules}
  ClusterRoleBinding: *binding
  ConfigMap: {data: {a: b}, binaryData: {c: ZA==}}
  ControllerRevision: {revision: 1, data: {spec: {size: 1}}}
  CronJob: {spec: {schedule: "0 * * * *", jobTemplate: {spec: *job}}}
  CustomResourceDefinition:
    metadata: {name: nuts.gNUMBER.example.com}
    spec:
      group: gNUMBER.example.com
      scope: Namespaced
      names: {kind: Nut, plural: nuts}
      versions:
        - name: v1
          served: true
          storage: true
          schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer, minimum: 0.0}}}}
  DaemonSet: {spec: {selector: *selector, template: *template}}
  Deployment: {spec: {replicas: 2, selector: *selector, template: *template}}
  DeviceClass: {spec: {selectors: [{cel: {expression: "true"}}]}}
  EndpointSlice: {addressType: IPv4, endpoints: [{addresses: [192.0.2.1]}], ports: [{port: 80}]}
  Endpoints: {subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{port: 80}]}]}
  v1/Event:
    involvedObject: {kind: Pod, name: web, namespace: NAMESPACE}
    message: Hello
    count: 2
    lastTimestamp: "2024-05-01T12:00:00.5+02:00"
  events.k8s.io/v1/Event:
    regarding: {kind: Pod, name: web, namespace: NAMESPACE}
    eventTime: "2024-05-01T12:00:00.000001-01:00"
    note: Hello
    type: Normal
    reason: Greeted
    action: Greet
    reportingController: example.com/greeter
    reportingInstance: one
  FlowSchema: {spec: {priorityLevelConfiguration: {name: catch-all}}}
  autoscaling/v1/HorizontalPodAutoscaler:
    spec: {scaleTargetRef: *target, maxReplicas: 3, targetCPUUtilizationPercentage: 50}
  autoscaling/v2/HorizontalPodAutoscaler:
    spec: {scaleTargetRef: *target, maxReplicas: 3, behavior: {scaleUp: {selectPolicy: Min}}}
  IPAddress:
    metadata: {name: 198.51.100.NUMBER}
    spec: {parentRef: {group: example.com, resource: bolts, name: a}}
  Ingress:
    spec:
      rules:
        - http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}
  IngressClass: {spec: {controller: example.com/ingress, parameters: {kind: Bolt, name: a}}}
  Job: {spec: *job}
  Lease: {spec: {holderIdentity: a, leaseDurationSeconds: 15, renewTime: "2024-05-01T12:00:00.123456Z"}}
  LimitRange: {spec: {limits: [{type: Container, max: {cpu: "2000m"}, min: {memory: 1e6}}]}}
  MutatingWebhookConfiguration: {webhooks: *webhooks}
  Namespace: {}
  NetworkPolicy: {spec: {podSelector: *selector, egress: [{ports: [{port: 53}]}]}}
  Node:
    spec: {taints: [{key: node.kubernetes.io/not-ready, effect: NoSchedule}]}
    status: {capacity: {cpu: "4"}}
  PersistentVolume:
    metadata: {finalizers: [kubernetes.io/pv-protection]}
    spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}
  PersistentVolumeClaim:
    metadata: {finalizers: [kubernetes.io/pvc-protection]}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  Pod:
    spec: *pod
  PodDisruptionBudget: {spec: {selector: *selector, maxUnavailable: 0}}
  PodTemplate: {template: *template}
  PriorityClass: {value: 10}
  PriorityLevelConfiguration:
    spec: {type: Limited, limited: {limitResponse: {type: Queue, queuing: {queues: 16}}}}
  ReplicaSet: {spec: {selector: *selector, template: *template}}
  ReplicationController: {spec: {template: *template}}
  ResourceClaim: {spec: *claim}
  ResourceClaimTemplate: {spec: {spec: *claim}}
  ResourceQuota: {spec: {hard: {pods: 10, requests.cpu: "0.0001"}}}
  ResourceSlice:
    spec: {driver: gpus.example.com, allNodes: true, pool: {name: a, resourceSliceCount: 1}}
  Role: {rules: *rules}
  RoleBinding: *binding
  RuntimeClass: {handler: runc, overhead: {podFixed: {memory: 0.5Gi}}}
  Secret: {data: {a: Yg==}, stringData: {c: d}}
  Service: {spec: {clusterIP: None, selector: *labels, ports: [{port: 80}]}}
  ServiceAccount: {imagePullSecrets: [{name: token}], automountServiceAccountToken: false}
  ServiceCIDR: {spec: {cidrs: [203.0.113.0/24]}}
  StatefulSet: {spec: {serviceName: web, selector: *selector, template: *template}}
  StorageClass: {provisioner: example.com/disks, parameters: {speed: fast}}
  ValidatingAdmissionPolicy:
    spec: {matchConstraints: {resourceRules: *bolts}, validations: [{expression: "true"}]}
  ValidatingAdmissionPolicyBinding:
    spec: {policyName: bolts, validationActions: [Deny], matchResources: {resourceRules: *bolts}}
  ValidatingWebhookConfiguration: {webhooks: *webhooks}
  VolumeAttachment: {spec: {attacher: disks.example.com, nodeName: a, source: {persistentVolumeName: a}}}
  VolumeAttributesClass:
    metadata: {finalizers: [kubernetes.io/vac-protection]}
    driverName: disks.example.com
    parameters: {speed: fast}
