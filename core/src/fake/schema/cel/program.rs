//! One expression, parsed once for the whole process.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use kube_cel::cel::parser::{Expression, Parser};
use kube_cel::cel::{ExecutionError, Value};

use super::functions;
use crate::fake::schema::memo::Memo;

/// The parser recurses deeply, and a host's thread may have little stack.
const PARSER_STACK: usize = 64 << 20;

static PROGRAMS: Memo<Arc<Program>> = Memo::new();

pub(super) type Variables = [(&'static str, Value)];

pub(super) struct Program {
    parsed: Result<Expression, Failure>,
    pub reads_old_self: bool,
    /// In CEL, `all` and `exists` overlook an error if another item decides, and `.?` a field that
    /// is absent. The library does not.
    may_overlook_errors: bool,
}

#[derive(Clone)]
pub(super) enum Failure {
    /// The server would fail too.
    Error(String),
    /// The library may be at fault, so nothing follows from it.
    Unsupported,
}

impl Program {
    pub(super) fn of(source: &str) -> Arc<Self> {
        PROGRAMS.get(source, || {
            let parsed = parse(source);
            Arc::new(Self {
                reads_old_self: parsed
                    .as_ref()
                    .is_ok_and(|it| it.references().has_variable("oldSelf")),
                may_overlook_errors: [".all(", ".exists(", ".?"]
                    .iter()
                    .any(|it| source.contains(it)),
                parsed,
            })
        })
    }

    pub(super) fn syntax_error(&self) -> Option<&str> {
        if let Err(Failure::Error(error)) = &self.parsed { Some(error) } else { None }
    }

    pub(super) fn holds(&self, variables: &Variables) -> Result<bool, Failure> {
        match self.evaluate(variables)? {
            Value::Bool(holds) => Ok(holds),
            _ => Err(Failure::Unsupported),
        }
    }

    /// Its result, if that is one line of text.
    pub(super) fn message(&self, variables: &Variables) -> Option<String> {
        let Ok(Value::String(message)) = self.evaluate(variables) else { return None };
        Some(message.trim().to_owned()).filter(|it| !it.is_empty() && !it.contains('\n'))
    }

    fn evaluate(&self, variables: &Variables) -> Result<Value, Failure> {
        let expression = self.parsed.as_ref().map_err(Failure::clone)?;
        // The library panics on what it has yet to implement.
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let mut scope = functions::context().new_inner_scope();
            for (name, value) in variables {
                scope.add_variable_from_value(*name, value.clone());
            }
            scope.resolve(expression)
        }));
        outcome.map_err(|_| Failure::Unsupported)?.map_err(|error| match error {
            _ if self.may_overlook_errors => Failure::Unsupported,
            ExecutionError::NoSuchKey(key) => Failure::Error(format!("no such key: {key}")),
            ExecutionError::DivisionByZero(_) => Failure::Error("division by zero".into()),
            ExecutionError::IndexOutOfBounds(_) => Failure::Error("index out of bounds".into()),
            _ => Failure::Unsupported,
        })
    }
}

fn parse(source: &str) -> Result<Expression, Failure> {
    let parse = || {
        let parser = Parser::new().enable_optional_syntax(true).max_recursion_depth(250);
        parser.parse(source).map_err(|errors| Failure::Error(errors.to_string()))
    };
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(PARSER_STACK).spawn_scoped(scope, parse);
        thread.ok().and_then(|it| it.join().ok()).unwrap_or(Err(Failure::Unsupported))
    })
}
