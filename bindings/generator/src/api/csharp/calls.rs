//! A class for each handle, and the public requests.

use anyhow::Result;
use heck::{ToLowerCamelCase, ToUpperCamelCase};

use super::options::summary;
use crate::api::description::Api;
use crate::api::handles::Language::CSharp;
use crate::api::handles::{Call, Handle, Record, Type, listed};
use crate::api::{Files, NOTICE};

pub fn files(api: &Api) -> Result<Files> {
    let handles: String = api.handles.iter().map(class).collect();
    let records: String = api.records.iter().map(record).collect();
    let requests = |handle, head, object| {
        let calls = api.public_calls(handle).into_iter();
        let methods: Vec<_> = calls.map(|(name, call)| method(name, call, object)).collect();
        format!("\npublic sealed partial class {head}\n{{\n{}}}\n", methods.join("\n"))
    };
    Ok(vec![
        (
            "bindings/csharp/Deckwatch/Interop/Handles.cs",
            format!("// {NOTICE}\n\nnamespace Deckwatch.Interop;\n{handles}{records}"),
        ),
        (
            "bindings/csharp/Deckwatch/Requests.cs",
            format!(
                "// {NOTICE}\n\nusing Deckwatch.Internal;\n\nnamespace Deckwatch;\n{}{}",
                requests("Context", "Context", "KubeObject"),
                requests("Resource", "Resource<T>", "T"),
            ),
        ),
    ])
}

fn class(Handle { name, calls }: &Handle) -> String {
    let method = |call: &Call| {
        let pass = |(name, _): &(String, _)| format!(", @{}", name.to_lower_camel_case());
        let arguments: String = call.parameters.iter().map(pass).collect();
        let returned = call.returned();
        format!(
            "    public {} {}({}) => {};\n",
            if returned.name() == "()" { "void".into() } else { returned.spell(CSharp) },
            call.method.to_upper_camel_case(),
            listed(&call.parameters, declare),
            cast(&returned, &format!("Call([{:?}{arguments}])", call.method), "it"),
        )
    };
    let methods: String = calls.iter().map(method).collect();
    format!(
        "\ninternal sealed class Native{name}(object? handle) : NativeHandle(handle)\n{{\n{methods}}}\n"
    )
}

fn record(Record { name, fields }: &Record) -> String {
    let declared =
        listed(fields, |name, of| format!("{} {}", of.spell(CSharp), name.to_upper_camel_case()));
    let names = listed(fields, |name, _| name.to_upper_camel_case());
    let read =
        |(at, (name, of)): (usize, &(String, Type))| cast(of, &format!("fields[{at}]"), name);
    let read = fields.iter().enumerate().map(read).collect::<Vec<_>>().join(", ");
    format!(
        "\ninternal sealed record Native{name}({declared}) : IRecord\n{{\n    \
         public object?[] Fields => [{names}];\n\n    \
         public static Native{name} Of(object?[] fields) => new({read});\n}}\n"
    )
}

fn declare(name: &str, of: &Type) -> String {
    format!("{} @{}", of.spell(CSharp), name.to_lower_camel_case())
}

/// From what a call gives, to its declared type. `it` is a name that is not in use.
fn cast(to: &Type, value: &str, it: &str) -> String {
    let inner = |of| cast(of, it, &format!("{it}Item"));
    match to {
        Type::Plain(..) => match &*to.spell(CSharp) {
            "object?" => value.into(),
            "int" => format!("(int)(long){value}!"),
            other => format!("({other}){value}!"),
        },
        Type::Optional(of) => format!("{value} is {{ }} {it} ? {} : null", inner(of)),
        Type::List(of) => format!("Array.ConvertAll((object?[]){value}!, {it} => {})", inner(of)),
        Type::Pending(of) => format!("new(new({value}), {it} => {})", inner(of)),
        Type::Handle(name) => format!("new Native{name}({value})"),
        Type::Record(name) => format!("Native{name}.Of((object?[]){value}!)"),
    }
}

fn method(name: &str, call: &Call, object: &str) -> String {
    let parameters = listed(&call.parameters, |name, of| match of.name() {
        "Body" if object == "T" => format!("T {name}"),
        "Body" | "Patch" | "Target" | "StatusBody" => format!("object {name}"),
        "EventLevel" => format!("EventLevel {name} = EventLevel.Normal"),
        options if options.ends_with("Options") => format!("{options}? {name} = null"),
        "Duration" => format!("TimeSpan {name}"),
        _ if of.is_optional_text() => format!("{} = null", declare(name, of)),
        _ => declare(name, of),
    });
    let arguments = listed(&call.parameters, |name, of| match of.name() {
        "Body" => format!("TextOf({name})"),
        "Patch" => format!("Bodies.Patch({name}, serializer)"),
        "Target" => format!("TargetText({name})"),
        "StatusBody" => format!("Bodies.Status({name}, serializer)"),
        "EventLevel" => format!("{name}.ToString()"),
        "Duration" => format!("Documents.Seconds({name})"),
        options if options.ends_with("Options") => format!("Documents.Encode({name})"),
        _ => format!("@{}", name.to_lower_camel_case()),
    });
    // A context has a token of its own.
    let (token, declared) = match object {
        "T" => ("cancellationToken", ", CancellationToken cancellationToken = default"),
        _ => ("CancellationToken", ""),
    };
    let method = call.method.to_upper_camel_case();
    let made = format!("await handle.{method}({arguments}).Await({token}).ConfigureAwait(false)");
    let is_sent = |it: &&(String, Type)| matches!(it.1.name(), "Body" | "Patch");
    let sent = call.parameters.iter().find(is_sent).map_or("null", |it| &it.0);
    let converted = match &call.answer {
        Type::List(_) => format!("Array.ConvertAll({made}, row => Answer(row, null))"),
        Type::Optional(_) => format!("{made} is {{ }} row ? Answer(row, null) : null"),
        it if it.name() == "Object" => format!("Answer({made}, {sent})"),
        _ => made,
    };
    let answer = match &call.answer {
        it if it.name() == "()" => String::new(),
        Type::List(_) => format!("<IReadOnlyList<{object}>>"),
        it => format!("<{}>", it.spell(CSharp).replace("NativeRow", object)),
    };
    format!(
        "{}    public async Task{answer} {}Async({parameters}{declared}) =>\n        {converted};\n",
        summary(&call.doc, "    "),
        name.to_upper_camel_case(),
    )
}
