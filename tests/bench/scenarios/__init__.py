"""What can be measured. Each module here is a scenario, found by its file name.

A scenario has:

- `SIZES`: the numbers of pods to run at, each with its runs per client. 0 stands for no size.
- `measure(client, pods)`, which makes one run of one client and returns a `Sample`. If runs share
  something, it has `stage(pods)` instead: a context manager that gives such a function. That of
  `cluster` also takes the pod templates.
- `report(results)`, which returns Markdown for one size, given `Result`s by client name.
- Optionally `summary(results_by_size)`, which returns Markdown for all sizes.
- Optionally `UNIT`, if its sizes count something other than pods.

A client takes part if its manifest names the scenario.
"""
