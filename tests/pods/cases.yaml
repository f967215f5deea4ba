# Each language makes each call. `kubectl: true` holds kubectl to the same result, and `server: v4`
# takes a server that does not translate v5. `stdin` and `bytes` are in hexadecimal.

arguments stay arguments:
  call: { op: exec, name: one, command: [echo, "a b", "", "x&command=y", "1+1;%20#?", "$HOME `id`", "é\n'"] }
  expect: { code: 0, stdout: '["a b", "", "x&command=y", "1+1;%20#?", "$HOME `id`", "é\n''"]', stderr: "" }
  kubectl: true
an exit code is a result:
  call: { op: exec, name: one, command: [exit, "42"] }
  expect: { code: 42, stdout: "out\n", stderr: "érr\n" }
  kubectl: true
input ends, and bytes survive:
  call: { op: exec, name: one, command: [cat], stdin: "00ff41" }
  expect: { code: 0, stdout: "\0\uFFFDA", bytes: "00ff41" }
  kubectl: true
empty input ends too:
  call: { op: exec, name: one, command: [cat], stdin: "" }
  expect: { code: 0, stdout: "" }
  kubectl: true
the first container is the default:
  call: { op: exec, name: two, command: [hostname] }
  expect: { stdout: c0 }
  kubectl: true
an annotation chooses the default container:
  call: { op: exec, name: annotated, command: [hostname] }
  expect: { stdout: c1 }
  kubectl: true
an annotation that names no container is ignored:
  call: { op: exec, name: misannotated, command: [hostname] }
  expect: { stdout: c0 }
  kubectl: true
a container can be named:
  call: { op: exec, name: two, command: [hostname], container: c1 }
  expect: { stdout: c1 }
  kubectl: true
an unknown container is refused:
  call: { op: exec, name: two, command: [hostname], container: c9 }
  error: { kind: invalid, message: c9 is not valid }
  kubectl: true
a program that cannot start has no exit code:
  call: { op: exec, name: one, command: [missing] }
  error: { kind: unavailable, message: executable file not found }
  kubectl: true
exec needs its pod:
  call: { op: exec, name: none, command: [echo] }
  error: { kind: not_found, message: cannot exec in pod }
  kubectl: true
a command needs a program:
  call: { op: exec, name: one, command: [] }
  error: { kind: invalid, message: names no program }
output may reach its cap:
  call: { op: exec, name: one, command: ["yes", "3"], output_bytes: 3 }
  expect: { stdout: yyy }
output may not pass its cap:
  call: { op: exec, name: one, command: ["yes", "4"], output_bytes: 3 }
  error: { kind: invalid, message: more than 3 bytes }
v4 has exit codes:
  server: v4
  call: { op: exec, name: one, command: [exit, "1"] }
  expect: { code: 1, stdout: "out\n", stderr: "érr\n" }
  kubectl: true
v4 takes no input:
  server: v4
  call: { op: exec, name: one, command: [cat], stdin: "41" }
  error: { kind: invalid, message: stdin needs the protocol v5 }
an end with no status is an error:
  server: v4
  call: { op: exec, name: one, command: [vanish] }
  error: { kind: unavailable, message: the command may have run }

a log is lines:
  call: { op: logs, name: one }
  expect: [c0, "", "café \uFFFD", no line feed]
  kubectl: true
a log has the default container:
  call: { op: logs, name: annotated }
  expect: [c1, "", "café \uFFFD", no line feed]
  kubectl: true
a followed log ends with its container:
  call: { op: logs, name: two, container: c1, follow: true }
  expect: [c1, "", "café \uFFFD", no line feed]
  kubectl: true
leaving a followed log closes it:
  call: { op: logs, name: one, follow: true, take: 1 }
  expect: [c0]
a log needs its pod:
  call: { op: logs, name: none }
  error: { kind: not_found, message: cannot read the log of pod }
  kubectl: true

forward needs its pod:
  call: { op: forward, name: none, port: 7 }
  error: { kind: not_found, message: cannot forward to port 7 of pod }
forward needs a pod on a node:
  call: { op: forward, name: unscheduled, port: 7 }
  error: { kind: invalid, message: does not have a host assigned }
forward needs a port:
  call: { op: forward, name: one, port: 0 }
  error: { kind: invalid, message: 0 is not a port }

only pods have exec:
  kind: configmaps
  call: { op: exec, name: one, command: [echo] }
  error: { kind: invalid, message: only pods have }
only pods have logs:
  kind: deployments
  call: { op: logs, name: one }
  error: { kind: invalid, message: only pods have }
only pods have forward:
  kind: services
  call: { op: forward, name: one, port: 7 }
  error: { kind: invalid, message: only pods have }
