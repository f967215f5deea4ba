//! A Service's cluster IP and node ports: what it is given, and what an update keeps or clears.
//!
//! The cluster has IPv4 only. It allocates at random, as `check` masks what differs between runs.
//! <https://github.com/kubernetes/kubernetes/tree/v1.34.0/pkg/registry/core/service>

use std::net::Ipv4Addr;
use std::ops::RangeInclusive;

use serde_json::{Value, json};

use super::defaults::{fill, is_external, visit};
use super::field::is_unset;
use crate::fake::schema::{Problem, require};
use crate::fake::store::{Store, uid};
use crate::fake::values::{items, set, text};

/// 10.96.0.0/12, less the first 256, which are for addresses that are asked for.
const ADDRESSES: RangeInclusive<u32> = 0x0a60_0100..=0x0a6f_fffe;
const NODE_PORTS: RangeInclusive<u64> = 30000..=32767;

fn has_address(spec: &Value) -> bool {
    spec.is_object() && spec["type"] != "ExternalName"
}

fn has_node_ports(spec: &Value) -> bool {
    spec["type"] == "NodePort" || is_balancer(spec)
}

fn is_balancer(spec: &Value) -> bool {
    spec["type"] == "LoadBalancer"
}

fn has_health_check(spec: &Value) -> bool {
    is_balancer(spec) && spec["externalTrafficPolicy"] == "Local"
}

fn node_ports(spec: &Value) -> impl Iterator<Item = u64> {
    let ports = items(&spec["ports"]).iter().map(|port| &port["nodePort"]);
    ports.chain([&spec["healthCheckNodePort"]]).filter_map(Value::as_u64).filter(|it| *it > 0)
}

impl Store {
    pub(super) fn allocate(&self, new: &mut Value, old: Option<&Value>) -> Result<(), Problem> {
        let others = self.all_of("services").filter(|(_, it)| uid(it) != uid(new));
        // One that exists already is refused for that, later.
        let is_namesake = |it: &Value| {
            ["name", "namespace"].iter().all(|key| it["metadata"][key] == new["metadata"][key])
        };
        let others: Vec<_> =
            others.filter(|(_, it)| !is_namesake(it)).map(|(_, it)| &it["spec"]).collect();
        let spec = &mut new["spec"];
        if let Some(old) = old {
            carry_over(spec, &old["spec"]);
        }
        if has_address(spec) {
            allocate_address(spec, &others)?;
        } else {
            set(spec, "internalTrafficPolicy", None);
        }
        if has_node_ports(spec) {
            allocate_ports(spec, &others)?;
        }
        Ok(())
    }
}

/// Keeps what was allocated and is left out, and clears what only the former type could have.
fn carry_over(spec: &mut Value, old: &Value) {
    let mut follow = |applies: fn(&Value) -> bool, keeps: bool, names: &str| {
        for name in names.split(' ').filter(|_| applies(old)) {
            if applies(spec) && keeps {
                fill(spec, name, old[name].clone());
            } else if !applies(spec) && spec[name] == old[name] {
                set(spec, name, None);
            }
        }
    };
    follow(has_address, true, "clusterIP clusterIPs ipFamilies ipFamilyPolicy");
    follow(has_health_check, true, "healthCheckNodePort");
    follow(is_balancer, false, "allocateLoadBalancerNodePorts loadBalancerClass");
    follow(is_external, false, "externalTrafficPolicy");
    if spec["clusterIP"] != old["clusterIP"] && spec["clusterIPs"] == old["clusterIPs"] {
        set(spec, "clusterIPs", None);
    }
    let asked: Vec<_> = node_ports(spec).collect();
    if has_node_ports(spec) && spec["allocateLoadBalancerNodePorts"] != false {
        visit(spec, "ports[]", &mut |port| {
            let former = items(&old["ports"]).iter().find(|it| it["name"] == port["name"]);
            let number = former.and_then(|it| it["nodePort"].as_u64());
            fill(port, "nodePort", number.filter(|it| !asked.contains(it)));
        });
    } else if !has_node_ports(spec) && asked.iter().all(|it| node_ports(old).any(|old| old == *it))
    {
        visit(spec, "ports[]", &mut |port| set(port, "nodePort", None));
    }
}

fn allocate_address(spec: &mut Value, others: &[&Value]) -> Result<(), Problem> {
    // With no address and no Pods, it can have families that the cluster has not.
    let is_manual =
        spec["clusterIP"] == "None" && spec["selector"].as_object().is_none_or(|it| it.is_empty());
    fill(spec, "ipFamilyPolicy", if is_manual { "RequireDualStack" } else { "SingleStack" });
    fill(spec, "ipFamilies", json!(["IPv4"]));
    if !is_manual {
        let problem = "Invalid value: this cluster is not configured for dual-stack services";
        require(spec["ipFamilyPolicy"] != "RequireDualStack", "spec.ipFamilyPolicy", problem)?;
    } else if spec["ipFamilyPolicy"] != "SingleStack" && spec["ipFamilies"] == json!(["IPv4"]) {
        spec["ipFamilies"] = json!(["IPv4", "IPv6"]);
    }
    let is_free = |address: &str| others.iter().all(|it| it["clusterIP"] != address);
    if is_unset(&spec["clusterIPs"]) {
        let random = std::iter::repeat_with(|| Ipv4Addr::from(fastrand::u32(ADDRESSES)));
        fill(spec, "clusterIP", random.map(|it| it.to_string()).find(|it| is_free(it)));
        spec["clusterIPs"] = json!([spec["clusterIP"]]);
    }
    let address = text(&spec["clusterIP"]);
    let problem = "Invalid value: provided IP is already allocated";
    require(address == "None" || is_free(address), "spec.clusterIPs", problem)
}

fn allocate_ports(spec: &mut Value, others: &[&Value]) -> Result<(), Problem> {
    let mut taken: Vec<_> = others.iter().flat_map(|it| node_ports(it)).collect();
    for (at, port) in items(&spec["ports"]).iter().enumerate() {
        let Some(port) = port["nodePort"].as_u64().filter(|it| *it > 0) else { continue };
        let field = format!("spec.ports[{at}].nodePort");
        let problem = format!("Invalid value: {port}: the range of valid ports is 30000-32767");
        require(NODE_PORTS.contains(&port), &field, &problem)?;
        let problem = format!("Invalid value: {port}: provided port is already allocated");
        require(!taken.contains(&port), &field, &problem)?;
    }
    taken.extend(node_ports(spec));
    let mut next = || {
        let start = fastrand::u64(NODE_PORTS);
        let port = (start..=*NODE_PORTS.end()).chain(NODE_PORTS).find(|it| !taken.contains(it));
        taken.extend(port);
        port
    };
    if spec["allocateLoadBalancerNodePorts"] != false {
        // One port number under two protocols has one node port.
        let mut given = std::collections::BTreeMap::new();
        visit(spec, "ports[]", &mut |port| {
            let number = *given.entry(port["port"].as_u64()).or_insert_with(&mut next);
            fill(port, "nodePort", number);
        });
    }
    if has_health_check(spec) {
        fill(spec, "healthCheckNodePort", next());
    }
    Ok(())
}
