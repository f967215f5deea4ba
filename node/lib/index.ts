/// <reference lib="es2022" preserve="true" />
/// <reference lib="esnext.disposable" preserve="true" />

// Kubernetes informers and controllers, on shared caches that stay correct through faults.

export { type Cluster, connect, type Runnable, type UpstreamWatch } from "./cluster";
export type { Cause, Context, EventOptions } from "./context";
export type { Controller, RelationOptions } from "./controller";
export {
  ClosedError,
  ConfigError,
  ConflictError,
  DeckwatchError,
  DeckwatchError as Error,
  type ErrorKind,
  FailingError,
  ForbiddenError,
  InternalError,
  InvalidError,
  LaggedError,
  NotFoundError,
  NotLeaderError,
  TimeoutError,
  UnauthorizedError,
  UnavailableError,
} from "./errors";
export type { Event, ResetMark } from "./events";
export type { FilterOptions, Key, Keys } from "./filters";
export type { Groups } from "./groups";
export { type Handler, Permanent, Requeue, Retry } from "./handlers";
export type { Health, HealthState } from "./health";
export { type Body, type KubernetesObject, type Plain, type Row, stringify } from "./json";
export {
  type Column,
  crd,
  type CustomResourceDefinition,
  kind,
  type Kind,
  type KindOptions,
  type ModelOf,
  type Scale,
} from "./kind";
export type { Leadership } from "./leadership";
export type { Listener } from "./listener";
export { type Fields, type HandlerLogger, type Logger, setLogger } from "./logger";
export type { DecodeOptions } from "./model";
export { Monitoring } from "./monitoring";
export type * from "./options";
export type { ExecResult, Forward } from "./pods";
export type { DelayOptions, Queue, Work } from "./queue";
export type { Resource } from "./resource";
export { Query, type QueryOptions, Selector } from "./selector";
export { type Feed, type Fetch, poll, type PollOptions, source } from "./sources";
export type { Subscription } from "./subscription";
export type { Watch } from "./watch";
export {
  type Admission,
  type DecodedAdmission,
  Deny,
  type RouteOptions,
  Webhooks,
} from "./webhooks";
