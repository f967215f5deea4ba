//! The rules of ConfigMaps, Secrets and PersistentVolumeClaims.
//!
//! <https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/apis/core/validation/validation.go>

use serde_json::{Map, Value};

use super::field::Field;
use super::syntax::{Syntax, amount, check_selector};
use crate::fake::store::admission::decoded;
use crate::fake::values::text;

const MAX_DATA: usize = 1 << 20;

/// `encoded` names the map whose values are in base64.
pub(super) fn check_data(object: &Field, old: Option<&Value>, encoded: &str) {
    let mut total = 0;
    for name in ["data", "binaryData"] {
        let map = object.at(name);
        for (key, value) in map.members() {
            let field = || map.key(key);
            if !Syntax::FileName.fits(key) {
                field().note(format!("Invalid value: {key:?}: {}", Syntax::FileName.rule()));
            } else if name == "data" && !object["binaryData"][key].is_null() {
                field().note(format!("Invalid value: {key:?}: the key is also in binaryData"));
            }
            let size = (name == encoded).then(|| decoded(value)).flatten().map(|it| it.len());
            total += size.unwrap_or(text(value).len());
        }
    }
    if total > MAX_DATA {
        object.at("data").note("Too long: the limit is 1 MiB".into());
    }
    let Some(old) = old.filter(|old| old["immutable"] == true) else { return };
    for name in ["immutable", "data", "binaryData"] {
        let why = "field is immutable when `immutable` is set";
        object.at(name).forbidden_if(object[name] != old[name], why);
    }
}

pub(super) fn check_secret(secret: &Field, old: Option<&Value>) {
    check_data(secret, old, "data");
    old.inspect(|old| secret.immutable(old, "type"));
    let data = secret.at("data");
    let need = |key| data.key(key).required_if(data[key].is_null(), "this type needs the key");
    let need_json = |key| {
        need(key);
        let is_json = |it: Vec<u8>| serde_json::from_slice::<Map<_, _>>(&it).is_ok();
        if data[key].is_string() && !decoded(&data[key]).is_some_and(is_json) {
            data.key(key).note("Invalid value: must hold a JSON object".into());
        }
    };
    match text(&secret["type"]).strip_prefix("kubernetes.io/").unwrap_or_default() {
        "tls" => ["tls.crt", "tls.key"].into_iter().for_each(need),
        "basic-auth" if data["username"].is_null() && data["password"].is_null() => {
            ["username", "password"].into_iter().for_each(need);
        }
        "ssh-auth" => _ = data.key("ssh-privatekey").required(),
        "dockercfg" => need_json(".dockercfg"),
        "dockerconfigjson" => need_json(".dockerconfigjson"),
        "service-account-token" => {
            secret.at("metadata.annotations").key("kubernetes.io/service-account.name").required();
        }
        _ => {}
    }
}

pub(super) fn check_claim(spec: &Field, old: Option<&Value>) {
    let modes = spec.at("accessModes");
    modes.required();
    for mode in spec.each("accessModes") {
        modes
            .holding(mode.value)
            .one_of("ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod");
    }
    let request = &spec.value["resources"]["requests"]["storage"];
    let size = spec.at("resources").key("storage").holding(request);
    size.required().invalid_if(amount(request).is_some_and(|it| it <= 0.0), "must be positive");
    spec.at("storageClassName").is(Syntax::Subdomain);
    spec.at("volumeMode").one_of("Block Filesystem");
    check_selector(&spec.at("selector"));
    let Some(old) = old else { return };
    let mut free = String::new();
    for name in ["volumeName", "storageClassName"] {
        if old["spec"][name].is_null() {
            free += &format!(" {name}");
        }
    }
    if old["status"]["phase"] == "Bound" {
        free += " resources volumeAttributesClassName";
    }
    spec.forbidden_if(
        spec.changed_but_for(&old["spec"], &free),
        "spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims",
    );
    let shrinks = amount(request) < amount(&old["spec"]["resources"]["requests"]["storage"]);
    let is_too_small = amount(request) <= amount(&old["status"]["capacity"]["storage"]);
    let why = "field can not be less than status.capacity";
    spec.at("resources.requests.storage").forbidden_if(shrinks && is_too_small, why);
}
