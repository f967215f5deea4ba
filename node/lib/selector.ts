import { stringify } from "./json";
import { native } from "./native";
import { encode, type Selection } from "./options";

/** A label selector, which parses, refuses and matches as the API server does. */
export class Selector {
  private readonly text: string;

  constructor(labels: Selection = "") {
    this.text = native.parseSelector(stringify(labels));
  }

  matches(labels: Record<string, string> | null | undefined): boolean {
    return native.selectorMatches(this.text, stringify(labels ?? null));
  }

  /** Whether it matches all that `other` does. */
  contains(other: Selection): boolean {
    return native.selectorContains(this.text, new Selector(other).text);
  }

  /** The least selector that matches all that either does. */
  union(other: Selection): Selector {
    return new Selector(native.selectorUnion(this.text, new Selector(other).text));
  }

  /** The canonical text, which equal selectors share. */
  toString(): string {
    return this.text;
  }

  toJSON(): string {
    return this.text;
  }
}

export interface QueryOptions {
  namespace?: string | undefined;
  labels?: Selection | undefined;
  fields?: string | Record<string, string> | undefined;
}

/** @internal */
export interface QueryDocument {
  namespace: string | null;
  labels: string;
  fields: string;
  description: string;
}

/** A namespace, a label selector and a field selector. */
export class Query {
  /** `undefined` means every namespace. */
  readonly namespace: string | undefined;
  readonly labels: Selector;
  /** The field selector, as canonical text. */
  readonly fields: string;

  constructor(options: QueryOptions = {}) {
    const { namespace, labels, fields } = read(native.parseQuery(encode(options)));
    this.namespace = namespace ?? undefined;
    this.labels = new Selector(labels);
    this.fields = fields;
  }

  /** @internal */
  static of({ namespace, labels, fields }: QueryDocument): Query {
    return new Query({ namespace: namespace ?? undefined, labels, fields });
  }

  /** Whether it selects all that `other` does. */
  contains(other: Query): boolean {
    return native.queryContains(encode(this), encode(other));
  }

  /** The least query that selects all that either does. If there is none, it throws and says why. */
  union(other: Query): Query {
    return Query.of(read(native.queryUnion(encode(this), encode(other))));
  }

  /** What it selects, in words. */
  toString(): string {
    return read(native.parseQuery(encode(this))).description;
  }
}

function read(document: string): QueryDocument {
  return JSON.parse(document) as QueryDocument;
}
