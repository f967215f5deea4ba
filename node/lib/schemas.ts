// Reads the schemas of any library that follows https://standardschema.dev, so that none is a dependency.

import { InvalidError } from "./errors";
import { describe, immediate } from "./functions";
import type { KubernetesObject } from "./json";

/** A JSON Schema, of draft 2020-12 or draft 7. */
export type JsonSchema = object;

/** A schema of zod, or of another library that implements Standard Schema. */
export interface StandardSchema<Input = unknown, Output = Input> {
  readonly "~standard": {
    readonly vendor: string;
    readonly validate: (value: unknown) => unknown;
    readonly types?: { readonly input: Input; readonly output: Output } | undefined;
  };
}

interface Result {
  value?: object;
  issues?: readonly { path?: readonly unknown[]; keys?: readonly string[] }[];
}

interface Converter {
  input(options: { target: string; libraryOptions?: object | undefined }): object;
}

/** What zod shows of each part of a schema, as it converts it. */
interface ZodPart {
  zodSchema: { _zod: { def: { type: string; coerce?: boolean } } };
  jsonSchema: Record<string, unknown>;
  path: (string | number)[];
}

const COERCED: Record<string, object | undefined> = {
  date: { type: "string", format: "date-time" },
  bigint: { type: "integer", format: "int64" },
};
/** The types of zod that no JSON value fits. */
const NOT_JSON = ["bigint", "date", "function", "map", "nan", "set", "symbol", "undefined", "void"];

/** @internal */
export function isStandard(schema: unknown): schema is StandardSchema {
  const standard = (schema as Partial<StandardSchema> | null | undefined)?.["~standard"];
  return typeof standard?.validate === "function";
}

/**
 * What a schema makes of an object, with the object's own `apiVersion`, `kind` and `metadata`.
 * @internal
 */
export function validated(schema: StandardSchema, object: KubernetesObject): object {
  const validate = (value: object) => immediate(schema["~standard"].validate(value)) as Result;
  const header = { apiVersion: object.apiVersion, kind: object.kind, metadata: object.metadata };
  let result = validate(object);
  // A strict schema refuses those three unless it names them.
  const refused = result.issues
    ?.flatMap((it) => (it.path?.length ? [] : (it.keys ?? [])))
    .filter((key) => Object.hasOwn(header, key));
  if (refused?.length) {
    result = validate(
      Object.fromEntries(Object.entries(object).filter(([key]) => !refused.includes(key))),
    );
  }
  if (!result.issues) return { ...header, ...result.value, ...header };
  // Not enumerable, since a library's issues may quote values.
  throw Object.defineProperty(new InvalidError("the object does not fit the model"), "issues", {
    value: result.issues,
  });
}

/**
 * The JSON Schema of what a schema accepts, which is what the server stores.
 * @internal
 */
export function jsonSchemaOf(schema: StandardSchema | JsonSchema, kind: string): object {
  if (!isStandard(schema) || isPlainJsonSchema(schema)) return schema;
  const { vendor, jsonSchema } = schema["~standard"] as { vendor: string; jsonSchema?: Converter };
  if (!jsonSchema) {
    throw new InvalidError(
      `the ${vendor} schema of ${kind} gives no JSON Schema: use one that implements Standard ` +
        "JSON Schema, as zod does from 4.2, or pass the option `jsonSchema`",
    );
  }
  // zod's own error would not name the field.
  const unfit = new Map<string, string>();
  const override = (part: ZodPart) => amend(part, unfit);
  const libraryOptions = vendor === "zod" ? { unrepresentable: "any", override } : undefined;
  let converted;
  try {
    converted = jsonSchema.input({ target: "draft-2020-12", libraryOptions });
  } catch (error) {
    throw new InvalidError(`the schema of ${kind} gives no JSON Schema: ${describe(error)}`);
  }
  const [first] = unfit;
  if (!first) return converted;
  const [field, type] = first;
  const advice = COERCED[type] ? `; use z.coerce.${type}()` : "";
  throw new InvalidError(
    `${kind} has no CRD: ${field} is a z.${type}(), which no JSON value fits${advice}`,
  );
}

/** What `z.toJSONSchema` returns can validate too, and may have been edited since. */
function isPlainJsonSchema(schema: object): boolean {
  return Object.hasOwn(schema, "$schema");
}

/** Describes what zod coerces from JSON, and notes in `unfit` the fields that JSON cannot fill. */
function amend({ zodSchema, jsonSchema, path }: ZodPart, unfit: Map<string, string>): void {
  const { type, coerce } = zodSchema._zod.def;
  // A field's `meta`, which comes after the type that it describes, has the last word.
  if (jsonSchema.type !== undefined) unfit.delete(fieldAt(path));
  else if (coerce && COERCED[type]) Object.assign(jsonSchema, COERCED[type]);
  else if (NOT_JSON.includes(type)) unfit.set(fieldAt(path), type);
}

/** "spec.ports[].name" for a path through a JSON Schema. */
function fieldAt(path: ZodPart["path"]): string {
  let field = "";
  for (let at = 0; at < path.length; at++) {
    if (path[at] === "properties") field += `.${path[++at]}`;
    else if (path[at] === "items") field += "[]";
    else if (path[at] === "additionalProperties") field += ".*";
  }
  return field.slice(1);
}
