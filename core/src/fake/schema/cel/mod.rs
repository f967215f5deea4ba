//! The rules of `x-kubernetes-validations`.
//!
//! <https://github.com/kubernetes/apiextensions-apiserver/blob/v0.34.0/pkg/apiserver/schema/cel/validation.go>

mod functions;
mod program;
mod values;

use serde_json::Value;

use self::program::{Failure, Program};
use super::{Problem, earlier_item, join, of_member};
use crate::fake::values::{items, text};

const RULES: &str = "x-kubernetes-validations";

/// Refuses a schema with a rule that the server would not compile.
pub(in crate::fake) fn check_syntax(schema: &Value, path: &str) -> Result<(), Problem> {
    check_syntax_within(schema, path, true)
}

fn check_syntax_within(schema: &Value, path: &str, has_past: bool) -> Result<(), Problem> {
    for (at, rule) in items(&schema[RULES]).iter().enumerate() {
        let fail = |field, problem| Err((format!("{path}.{RULES}[{at}].{field}"), problem));
        if text(&rule["rule"]).trim().is_empty() {
            return fail("rule", "Required value: rule is not specified".to_owned());
        }
        for field in ["rule", "messageExpression"] {
            let Some(source) = rule[field].as_str().filter(|it| !it.is_empty()) else { continue };
            let program = Program::of(source);
            if let Some(error) = program.syntax_error() {
                return fail(field, format!("Invalid value: compilation failed: {error}"));
            } else if program.reads_old_self && !has_past && field == "rule" {
                let problem = "oldSelf cannot be used on the uncorrelatable portion of the schema";
                return fail(field, format!("Invalid value: {source:?}: {problem}"));
            }
        }
    }
    for (key, inner) in schema["properties"].as_object().into_iter().flatten() {
        check_syntax_within(inner, &format!("{path}.properties[{key}]"), has_past)?;
    }
    let is_keyed = schema["x-kubernetes-list-type"] == "map";
    for (keyword, has_past) in [("additionalProperties", has_past), ("items", has_past && is_keyed)]
    {
        if let Some(inner) = schema.get(keyword) {
            check_syntax_within(inner, &format!("{path}.{keyword}"), has_past)?;
        }
    }
    Ok(())
}

/// Evaluates the rules on an object. `skip` hears of each one that the library cannot evaluate.
pub(in crate::fake) fn check_rules(
    new: &Value,
    old: Option<&Value>,
    schema: &Value,
    skip: &dyn Fn(&str),
) -> Result<(), Problem> {
    Place { value: new, old, schema, path: String::new() }.check(skip)
}

/// One value in an object, with what stood there before the write.
struct Place<'a> {
    value: &'a Value,
    old: Option<&'a Value>,
    schema: &'a Value,
    path: String,
}

impl Place<'_> {
    fn check(&self, skip: &dyn Fn(&str)) -> Result<(), Problem> {
        let Self { value, old, schema, path } = self;
        if value.is_null() {
            return Ok(());
        }
        let is_unchanged = *old == Some(value);
        for rule in items(&schema[RULES]) {
            let program = Program::of(text(&rule["rule"]));
            // Ratcheting spares an unchanged value, but not from a rule about its change.
            let applies = match program.reads_old_self {
                true => old.is_some() || rule["optionalOldSelf"] == true,
                false => !is_unchanged,
            };
            if applies {
                self.check_rule(rule, &program, skip)?;
            }
        }
        for (key, value) in value.as_object().into_iter().flatten() {
            let Some(schema) = of_member(schema, key) else { continue };
            let old = old.and_then(|it| it.get(key)).filter(|it| !it.is_null());
            Place { value, old, schema, path: join(path, key) }.check(skip)?;
        }
        if is_unchanged && schema["x-kubernetes-list-type"] != "map" {
            return Ok(());
        }
        items(value).iter().enumerate().try_for_each(|(at, value)| {
            let old = earlier_item(value, *old, schema);
            let path = format!("{path}[{at}]");
            Place { value, old, schema: &schema["items"], path }.check(skip)
        })
    }

    fn check_rule(
        &self,
        rule: &Value,
        program: &Program,
        skip: &dyn Fn(&str),
    ) -> Result<(), Problem> {
        let source = text(&rule["rule"]).trim();
        let variables = values::variables(self, rule["optionalOldSelf"] == true);
        let fixed = rule["message"].as_str().map(str::trim).filter(|it| !it.is_empty());
        let sort = text(&self.schema["type"]);
        match program.holds(&variables) {
            Ok(true) => Ok(()),
            Err(Failure::Unsupported) => {
                skip(source);
                Ok(())
            }
            Err(Failure::Error(cause)) => {
                let rule = fixed.unwrap_or(source);
                let problem = format!("Invalid value: {sort:?}: {cause} evaluating rule: {rule}");
                Err((self.field(""), problem))
            }
            Ok(false) => {
                let computed = rule["messageExpression"].as_str();
                let message = computed
                    .and_then(|it| Program::of(it).message(&variables))
                    .or(fixed.map(String::from))
                    .unwrap_or_else(|| format!("failed rule: {source}"));
                let problem = match text(&rule["reason"]) {
                    "FieldValueRequired" => format!("Required value: {message}"),
                    "FieldValueForbidden" => format!("Forbidden: {message}"),
                    "FieldValueDuplicate" => format!("Duplicate value: {sort:?}"),
                    _ => format!("Invalid value: {sort:?}: {message}"),
                };
                Err((self.field(text(&rule["fieldPath"])), problem))
            }
        }
    }

    /// The path of a field below it, which a rule writes as `.a['b.c']`.
    fn field(&self, below: &str) -> String {
        let path = format!("{}{}", self.path, below.replace("['", "[").replace("']", "]"));
        if path.is_empty() { "<nil>".into() } else { path.trim_start_matches('.').into() }
    }
}
