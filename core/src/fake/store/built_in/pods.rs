//! The rules of Pods and their templates.
//!
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/apis/core/validation/validation.go>

use std::collections::BTreeSet;

use serde_json::Value;

use super::defaults::visit;
use super::field::Field;
use super::syntax::{Syntax, amount, check_labels, check_selector};
use crate::fake::values::{items, set, text};

pub(super) fn check_pod(spec: &Field, old: Option<&Value>) {
    check_spec(spec, &[]);
    let Some(old) = old else { return };
    let mut free =
        "activeDeadlineSeconds terminationGracePeriodSeconds tolerations schedulingGates"
            .to_owned();
    if !items(&old["schedulingGates"]).is_empty() {
        free += " nodeSelector affinity";
    }
    let [new, old] = [spec.value, old].map(|spec| {
        let mut spec = spec.clone();
        visit(&mut spec, "containers|initContainers[]", &mut |it| set(it, "image", None));
        spec
    });
    spec.forbidden_if(
        spec.holding(&new).changed_but_for(&old, &free),
        "pod updates may change only images, deadlines, tolerations and gates",
    );
}

/// `claims` are a StatefulSet's templates of claims, each of which makes a volume.
pub(super) fn check_template(template: &Field, claims: &[Value]) {
    check_labels(&template.at("labels").holding(&template.value["metadata"]["labels"]));
    for (key, _) in template.at("metadata.annotations").members() {
        let key = key.to_lowercase().into();
        template.at("annotations").holding(&key).is(Syntax::QualifiedName);
    }
    check_spec(&template.at("spec"), claims);
}

fn check_spec(spec: &Field, claims: &[Value]) {
    let mut volumes = BTreeSet::new();
    for volume in spec.each("volumes") {
        volume.at("name").required().is(Syntax::DnsLabel).unique(&mut volumes);
        check_volume(&volume);
    }
    volumes.extend(claims.iter().map(|claim| text(&claim["metadata"]["name"])));
    spec.at("containers").required();
    let mut names = BTreeSet::new();
    for container in [spec.each("containers"), spec.each("initContainers")].concat() {
        container.at("name").required().is(Syntax::DnsLabel).unique(&mut names);
        check_container(&container, &volumes);
    }
    for container in spec.each("initContainers").iter().filter(|it| it["restartPolicy"] != "Always")
    {
        for field in container.each_of("lifecycle livenessProbe readinessProbe startupProbe") {
            field.forbidden_if(
                true,
                "may not be set for init containers without restartPolicy=Always",
            );
        }
    }
    spec.at("restartPolicy").one_of("Always OnFailure Never");
    spec.at("dnsPolicy").one_of("ClusterFirstWithHostNet ClusterFirst Default None");
    check_labels(&spec.at("nodeSelector"));
    for name in spec.each_of("serviceAccountName nodeName priorityClassName runtimeClassName") {
        name.is(Syntax::Subdomain);
    }
    for name in spec.each_of("hostname subdomain") {
        name.is(Syntax::DnsLabel);
    }
    spec.at_least(1, "activeDeadlineSeconds");
    spec.at_least(
        0,
        "securityContext.runAsUser securityContext.runAsGroup securityContext.fsGroup",
    );
    for toleration in spec.each("tolerations") {
        let operator = toleration.at("operator");
        operator.one_of("Equal Exists");
        let (is_wrong, why) = match operator.text() {
            "Exists" => (toleration.at("value").is_set(), "value must be empty with Exists"),
            _ => (!toleration.at("key").is_set(), "must be Exists when `key` is empty"),
        };
        operator.invalid_if(is_wrong, why);
        toleration.at("key").is(Syntax::QualifiedName);
        toleration.at("effect").one_of("NoSchedule PreferNoSchedule NoExecute");
    }
    for constraint in spec.each("topologySpreadConstraints") {
        constraint.at_least(1, "maxSkew");
        constraint.at("topologyKey").required();
        constraint.at("whenUnsatisfiable").one_of("DoNotSchedule ScheduleAnyway");
        check_selector(&constraint.at("labelSelector"));
    }
}

fn check_volume(volume: &Field) {
    if volume.members().filter(|(key, _)| *key != "name").count() > 1 {
        volume.forbidden_if(true, "may not specify more than 1 volume type");
    }
    let named =
        "secret.secretName configMap.name persistentVolumeClaim.claimName hostPath.path csi.driver";
    for (source, name) in named.split(' ').filter_map(|it| it.split_once('.')) {
        volume.given(source).inspect(|it| _ = it.at(name).required());
    }
    for source in volume.each_of("secret configMap downwardAPI projected") {
        source.at("defaultMode").within(0..=0o777);
        for item in source.each("items") {
            check_relative(item.at("path").required());
        }
    }
}

fn check_relative(path: &Field) {
    let leaves = path.text().starts_with('/') || path.text().split('/').any(|it| it == "..");
    path.invalid_if(leaves, "must be a relative path without '..'");
}

fn check_container(container: &Field, volumes: &BTreeSet<&str>) {
    container.at("image").required();
    container.at("imagePullPolicy").one_of("Always IfNotPresent Never");
    container.at("terminationMessagePolicy").one_of("File FallbackToLogsOnError");
    let mut names = BTreeSet::new();
    for port in container.each("ports") {
        port.at("name").is(Syntax::PortName).unique(&mut names);
        let number = port.at("containerPort");
        number.required_if(number.as_i64().unwrap_or(0) == 0, "a port needs its number");
        number.within(0..=65535);
        port.at("hostPort").within(0..=65535);
        port.at("protocol").one_of("TCP UDP SCTP");
    }
    container.each("env").iter().for_each(check_variable);
    let mut paths = BTreeSet::new();
    for mount in container.each("volumeMounts") {
        let name = mount.at("name");
        if !volumes.contains(name.required().text()) {
            name.note(format!("Not found: {}", name.value));
        }
        let path = mount.at("mountPath");
        path.invalid_if(!paths.insert(path.required().text()), "must be unique");
        check_relative(&container.at("volumeMounts.subPath").holding(&mount.value["subPath"]));
    }
    for probe in container.each_of("livenessProbe readinessProbe startupProbe") {
        check_handler(&probe, "exec httpGet tcpSocket grpc");
        probe.at_least(0, "initialDelaySeconds timeoutSeconds periodSeconds failureThreshold");
    }
    for threshold in
        container.each_of("livenessProbe.successThreshold startupProbe.successThreshold")
    {
        threshold.invalid_if(*threshold != 1, "must be 1");
    }
    for hook in container.each_of("lifecycle.postStart lifecycle.preStop") {
        check_handler(&hook, "exec httpGet tcpSocket sleep");
    }
    container.at_least(0, "securityContext.runAsUser securityContext.runAsGroup");
    check_resources(&container.at("resources"));
}

fn check_variable(variable: &Field) {
    variable.at("name").required().is(Syntax::EnvName);
    let Some(from) = variable.given("valueFrom") else { return };
    from.invalid_if(
        from.members().count() != 1 || variable.at("value").is_set(),
        "must have exactly one source, and no `value` beside it",
    );
    for source in from.each_of("secretKeyRef configMapKeyRef") {
        let name = source.at("name");
        name.invalid_if(!Syntax::Subdomain.fits(name.text()), Syntax::Subdomain.rule());
        source.at("key").required().is(Syntax::FileName);
    }
    from.given("fieldRef").inspect(|it| _ = it.at("fieldPath").required());
}

fn check_handler(handler: &Field, kinds: &str) {
    let given = handler.each_of(kinds);
    handler.required_if(given.is_empty(), "must specify a handler type");
    for extra in given.iter().skip(1) {
        extra.forbidden_if(true, "may not specify more than 1 handler type");
    }
    handler.given("exec").inspect(|it| _ = it.at("command").required());
    handler.each_of("httpGet tcpSocket grpc").iter().for_each(|it| it.at("port").port());
    handler.at("httpGet.scheme").one_of("HTTP HTTPS");
}

fn check_resources(resources: &Field) {
    for list in resources.each_of("limits requests") {
        for (name, size) in list.members() {
            let is_known = matches!(name.as_str(), "cpu" | "memory" | "ephemeral-storage")
                || name.starts_with("hugepages-")
                || name.contains('/');
            let field = list.key(name);
            field.invalid_if(!is_known, "must be a standard resource for containers");
            field.invalid_if(amount(size).is_some_and(|it| it < 0.0), "must not be negative");
        }
    }
    let requests = resources.at("requests");
    for (name, request) in requests.members() {
        let limit = &resources["limits"][name];
        if amount(limit).is_some_and(|limit| amount(request) > Some(limit)) {
            let why = format!("must be less than or equal to {name} limit of {limit}");
            requests.holding(request).invalid_if(true, &why);
        }
    }
}
