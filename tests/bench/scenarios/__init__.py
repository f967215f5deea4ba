"""What can be measured. Each module here is a scenario, found by its file name.

A scenario has two functions:

- `measure(client, pods)` makes one run of one client, and returns a `Sample`.
- `report(results)` returns Markdown for the medians, given as `Result`s by client name.

It may set `PODS`, its default size, or 0 if it has no size. A client takes part if its manifest
names the scenario.
"""
