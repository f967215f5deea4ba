/// <reference lib="es2022" preserve="true" />
/// <reference lib="esnext.disposable" preserve="true" />

// A cluster in memory, and `check`, for testing operators.

export { check, type CheckSetup, type Finding, type Report } from "./check";
export {
  type Failure,
  FakeCluster,
  type FaultOptions,
  type Outage,
  type Request,
  type Running,
  type SettleOptions,
} from "./fake";
