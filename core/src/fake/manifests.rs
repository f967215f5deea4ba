//! Reads YAML and JSON manifests as people save them.

use std::io::Read;
use std::path::Path;

use serde::de::IgnoredAny;
use serde_json::Value;
use serde_saphyr::Spanned;

use super::store::Store;
use super::values::{items, text};
use crate::{Error, Result, slips};

const MAX_BYTES: u64 = 32 << 20;
const NO_OBJECT: &str = "it is not an object with an apiVersion and a kind";

/// A line, if it is known, and what is wrong there. It quotes nothing, as manifests hold Secrets.
type ManifestError = (Option<usize>, String);

/// Objects that have been read and not yet loaded, each with the place that it came from.
#[derive(Clone, Default)]
pub struct Manifests {
    objects: Vec<(String, Value)>,
    sources: Vec<String>,
}

impl Manifests {
    /// Adds a file, or the `.yaml`, `.yml` and `.json` files directly in a folder, by name.
    pub fn add_path(&mut self, path: &Path) -> Result<()> {
        let unreadable = |cause| Error::invalid(format!("cannot load {}: {cause}", path.display()));
        if !path.is_dir() {
            let mut bytes = Vec::new();
            std::fs::File::open(path)
                .and_then(|it| it.take(MAX_BYTES + 1).read_to_end(&mut bytes))
                .map_err(unreadable)?;
            return self.add_text(&path.display().to_string(), &bytes);
        }
        let entries = path.read_dir().and_then(|all| all.map(|it| Ok(it?.path())).collect());
        let mut files: Vec<std::path::PathBuf> = entries.map_err(unreadable)?;
        let is_manifest = |it: &Path| {
            it.extension().is_some_and(|it| {
                ["yaml", "yml", "json"].iter().any(|known| it.eq_ignore_ascii_case(known))
            })
        };
        files.retain(|file| {
            file.is_file()
                && is_manifest(file)
                && !file.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."))
        });
        files.sort();
        if files.is_empty() {
            return Err(unreadable(std::io::Error::other("it holds no .yaml, .yml or .json file")));
        }
        files.iter().try_for_each(|file| self.add_path(file))
    }

    /// Adds any number of documents. Errors call them `name`.
    pub fn add_text(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let documents = documents(bytes).map_err(|(line, cause)| {
            let line = line.map(|line| format!(":{line}")).unwrap_or_default();
            Error::invalid(format!("cannot load {name}{line}: {cause}"))
        })?;
        self.sources.push(name.into());
        documents.into_iter().try_for_each(|(line, body)| self.add(format!("{name}:{line}"), body))
    }

    fn add(&mut self, place: String, body: Value) -> Result<()> {
        let listed =
            text(&body["kind"]).strip_suffix("List").filter(|_| body.get("items").is_some());
        if listed.is_none() && !body.is_array() {
            if !body.is_null()
                && (text(&body["apiVersion"]).is_empty() || text(&body["kind"]).is_empty())
            {
                return Err(Error::invalid(format!("cannot load {place}: {NO_OBJECT}")));
            }
            self.objects.extend((!body.is_null()).then_some((place, body)));
            return Ok(());
        }
        let all = if listed.is_some() { &body["items"] } else { &body };
        if !all.is_array() && !all.is_null() {
            return Err(Error::invalid(format!("cannot load {place}: its items are not a list")));
        }
        for (at, mut item) in items(all).iter().cloned().enumerate() {
            // The server leaves the kind out of the items of a `PodList`.
            if let Some(kind) = listed.filter(|_| item.is_object() && item["kind"].is_null()) {
                item["apiVersion"] = body["apiVersion"].clone();
                item["kind"] = kind.into();
            }
            self.add(format!("{place}, item {at}"), item)?;
        }
        Ok(())
    }

    /// Namespaces and CRDs go first, so the order of files does not matter.
    pub(super) fn loaded_into(mut self, mut store: Store) -> Result<Store> {
        // Like kubectl, it overlooks an empty file among others.
        if self.objects.is_empty() && !self.sources.is_empty() {
            let sources = self.sources.join(", ");
            return Err(Error::invalid(format!(
                "cannot load {sources}: there are no objects to load"
            )));
        }
        self.objects.sort_by_key(|(_, body)| {
            !["Namespace", "CustomResourceDefinition"].contains(&text(&body["kind"]))
        });
        for (place, body) in self.objects {
            store
                .load(body)
                .map_err(|it| Error::invalid(format!("cannot load {place}: {}", it.message)))?;
        }
        store.run_controllers();
        Ok(store)
    }
}

/// The first document of a request's body.
pub(super) fn read_one(bytes: &[u8]) -> Result<Value, String> {
    Ok(documents(bytes).map_err(|(_, cause)| cause)?.into_iter().next().unwrap_or_default().1)
}

fn documents(bytes: &[u8]) -> Result<Vec<(usize, Value)>, ManifestError> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err((None, format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20)));
    }
    let (text, _, false) = encoding_rs::UTF_8.decode(bytes) else {
        return Err((None, "it is neither UTF-8 nor UTF-16 text".into()));
    };
    if is_json(&text) { json_documents(&text) } else { yaml_documents(&text) }
}

/// Whether it opens with a JSON object or array that stands alone or is followed by another.
/// All else is YAML, such as JSON with comments or between `---`. kubectl divides files likewise:
/// <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/util/yaml/decoder.go>
fn is_json(text: &str) -> bool {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    if !opens_with_bracket(text) || !matches!(values.next(), Some(Ok(_))) {
        return false;
    }
    let rest = &text[values.byte_offset()..];
    rest.trim().is_empty() || opens_with_bracket(rest)
}

fn opens_with_bracket(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

fn json_documents(text: &str) -> Result<Vec<(usize, Value)>, ManifestError> {
    let mut reader = serde_json::Deserializer::from_str(text).into_iter();
    let mut found = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    loop {
        let start = text.len() - text[reader.byte_offset()..].trim_start().len();
        line += text[counted..start].matches('\n').count();
        counted = start;
        match reader.next() {
            Some(Ok(body)) => found.push((line, body)),
            Some(Err(error)) => {
                return Err((Some(error.line()), format!("it is not valid JSON: {error}")));
            }
            None => return Ok(found),
        }
    }
}

fn yaml_documents(text: &str) -> Result<Vec<(usize, Value)>, ManifestError> {
    let options = serde_saphyr::options! {
        with_snippet: false,
        // kubectl reads YAML 1.1, where a file mode such as 0644 is octal.
        legacy_octal_numbers: true,
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
        budget: serde_saphyr::budget! {
            enforce_alias_anchor_ratio: false, max_documents: 100_000, max_nodes: 2_000_000, max_events: 8_000_000,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: 100_000 },
    };
    let documents: Vec<Spanned<Value>> = serde_saphyr::from_multiple_with_options(text, options)
        .map_err(|error| {
            let line = error.location().map(|at| at.line() as usize);
            let slip = line.and_then(|line| slips::near(text, line));
            let cause = match slip {
                Some((_, advice)) => format!(": {advice}"),
                None => ", or passes the limits on aliases, nesting or size".into(),
            };
            let format = if opens_with_bracket(text) { "JSON or YAML" } else { "YAML" };
            (slip.map(|it| it.0).or(line), format!("it is not valid {format}{cause}"))
        })?;
    let is_lost = |it: &Spanned<Value>| {
        it.value.is_string() || it.value.is_object() && it.value["kind"].is_null()
    };
    // Some slips leave valid YAML that means something else.
    if let Some(start) =
        documents.iter().find(|it| is_lost(it)).map(|it| it.referenced.line() as usize)
        && let Some((line, advice)) = slips::in_document(text, start)
    {
        return Err((Some(line), format!("{NO_OBJECT}: {advice}")));
    }
    if let Some(line) = second_kind(text) {
        return Err((
            Some(line),
            "a second `kind` in one document; put `---` between objects".into(),
        ));
    }
    Ok(documents.into_iter().map(|it| (it.referenced.line() as usize, it.value)).collect())
}

/// A repeated key wins, as in kubectl, so two objects that run together would load as the last.
fn second_kind(text: &str) -> Option<usize> {
    let mut has_kind = false;
    let found = text.lines().position(|line| {
        has_kind &= !line.starts_with("---") && !line.starts_with("...");
        line.starts_with("kind:") && std::mem::replace(&mut has_kind, true)
    });
    found.map(|at| at + 1)
}
