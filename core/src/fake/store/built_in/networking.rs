//! The rules of Services, Ingresses and NetworkPolicies.
//!
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/apis/core/validation/validation.go>
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/apis/networking/validation/validation.go>

use std::collections::BTreeSet;

use serde_json::Value;

use super::defaults::is_external;
use super::field::Field;
use super::syntax::{Syntax, check_labels, check_selector};
use crate::fake::values::text;

pub(super) fn check_service(spec: &Field, old: Option<&Value>) {
    let kind = text(&spec["type"]);
    spec.at("type").one_of("ClusterIP NodePort LoadBalancer ExternalName");
    spec.at("sessionAffinity").one_of("ClientIP None");
    check_labels(&spec.at("selector"));
    check_ports(spec);
    for policy in spec.each_of("externalTrafficPolicy internalTrafficPolicy") {
        policy.one_of("Cluster Local");
    }
    let policy = spec.at("externalTrafficPolicy");
    let why = "may only be set for externally-accessible services";
    policy.invalid_if(policy.is_set() && !is_external(spec), why);
    for field in spec.each_of("allocateLoadBalancerNodePorts") {
        field
            .forbidden_if(kind != "LoadBalancer", "may only be used when `type` is 'LoadBalancer'");
    }
    if kind == "ExternalName" {
        let name = spec.at("externalName");
        let host = name.required().text().trim_end_matches('.').into();
        name.holding(&host).is(Syntax::Subdomain);
        for field in spec.each_of("clusterIPs ipFamilies ipFamilyPolicy") {
            field.forbidden_if(true, "may not be set for ExternalName services");
        }
        return;
    }
    if spec["clusterIP"] != "None" {
        spec.at("ports").required();
    }
    let Some(address) = spec.each("clusterIPs").into_iter().next() else { return };
    let is_first = spec["clusterIP"] == *address;
    spec.at("clusterIPs").invalid_if(!is_first, "the first value must match `clusterIP`");
    if *address == "None" {
        let needs_one = matches!(kind, "NodePort" | "LoadBalancer");
        address.invalid_if(needs_one, "may not be 'None' for NodePort and LoadBalancer services");
    } else {
        address.is(Syntax::Ip);
    }
    let former = old.and_then(|old| old["clusterIP"].as_str());
    address.invalid_if(former.is_some_and(|it| *address != it), "may not change once set");
}

fn check_ports(spec: &Field) {
    let ports = spec.each("ports");
    let mut names = BTreeSet::new();
    for (at, port) in ports.iter().enumerate() {
        let name = port.at("name");
        name.required_if(ports.len() > 1 && !name.is_set(), "each of several ports needs a name");
        name.is(Syntax::DnsLabel).unique(&mut names);
        port.at("port").port();
        port.at("targetPort").port();
        port.at("protocol").one_of("TCP UDP SCTP");
        let is_repeated = |key: &str| {
            ports[..at].iter().any(|it| it[key] == port[key] && it["protocol"] == port["protocol"])
        };
        if is_repeated("port") {
            port.note(format!("Duplicate value: {}", port["port"]));
        }
        let Some(node_port) = port.given("nodePort").filter(|it| **it != 0) else { continue };
        let why = "may not be used when `type` is 'ClusterIP'";
        node_port.forbidden_if(spec["type"] == "ClusterIP", why);
        if is_repeated("nodePort") {
            node_port.note(format!("Duplicate value: {}", node_port.value));
        }
    }
}

pub(super) fn check_ingress(spec: &Field) {
    let is_empty = spec.each_of("defaultBackend rules").is_empty();
    spec.invalid_if(is_empty, "either `defaultBackend` or `rules` must be specified");
    spec.given("defaultBackend").inspect(check_backend);
    for rule in spec.each("rules") {
        let host = rule.at("host");
        host.invalid_if(Syntax::Ip.fits(host.text()), "must be a DNS name, not an IP address");
        host.holding(&host.text().trim_start_matches("*.").into()).is(Syntax::Subdomain);
        rule.given("http").inspect(|it| _ = it.at("paths").required());
        for route in rule.each("http.paths") {
            route.at("pathType").required().one_of("Exact Prefix ImplementationSpecific");
            let path = route.at("path");
            let is_needed = path.is_set() || matches!(text(&route["pathType"]), "Exact" | "Prefix");
            path.invalid_if(is_needed && !path.text().starts_with('/'), "must be an absolute path");
            check_backend(&route.at("backend"));
        }
    }
}

fn check_backend(backend: &Field) {
    let targets = backend.each_of("service resource").len();
    backend.invalid_if(targets != 1, "must have either a service or a resource");
    let Some(service) = backend.given("service") else { return };
    service.at("name").required().is(Syntax::ServiceName);
    let mut ports = service.each_of("port.name port.number");
    ports.retain(|it| **it != 0);
    backend.required_if(ports.is_empty(), "port name or number is required");
    backend.invalid_if(ports.len() > 1, "cannot set both port name & port number");
    ports.iter().for_each(Field::port);
}

pub(super) fn check_network_policy(spec: &Field) {
    check_selector(&spec.at("podSelector"));
    spec.each("policyTypes").iter().for_each(|it| it.one_of("Ingress Egress"));
    for rule in [spec.each("ingress"), spec.each("egress")].concat() {
        for port in rule.each("ports") {
            port.at("protocol").one_of("TCP UDP SCTP");
            port.given("port").inspect(Field::port);
        }
        for peer in [rule.each("from"), rule.each("to")].concat() {
            let selectors = peer.each_of("podSelector namespaceSelector");
            selectors.iter().for_each(check_selector);
            let has_block = peer["ipBlock"].is_object();
            peer.required_if(selectors.is_empty() && !has_block, "must specify a peer");
            peer.forbidden_if(!selectors.is_empty() && has_block, "an ipBlock must be alone");
        }
    }
}
