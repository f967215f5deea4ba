"""Calls the command and kubectl, and reads what they print."""

import json
import subprocess
import sys
from pathlib import Path

import yaml

from tools.kube_assets import binary

DECKWATCH = Path(sys.executable).with_name("deckwatch")


def call(*command, cwd=None, stdin=None, code=0, env=None, timeout=60):
    done = subprocess.run(
        command,
        cwd=cwd,
        input=stdin,
        capture_output=True,
        text=True,
        env=env,
        timeout=timeout,
        check=False,
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done


def kubectl(kubeconfig, *arguments, stdin=None):
    options = [f"--kubeconfig={kubeconfig}", f"--cache-dir={kubeconfig}.cache"]
    return call(binary("kubectl"), *options, "--warnings-as-errors", *arguments, stdin=stdin).stdout


def naming(name, namespace):
    return ["--name", name, "--namespace", namespace, "--image", "example.com/operator:1"]


def objects_in(text, kind):
    return [it for it in yaml.safe_load_all(text) if it["kind"] == kind]


def rights_in(text):
    """One line for each rule, with "*" as the namespace of a ClusterRole's."""
    lines = set()
    for role in objects_in(text, "Role") + objects_in(text, "ClusterRole"):
        for rule in role["rules"]:
            [group], [resource] = rule["apiGroups"], rule["resources"]
            subject = " ".join([f"{resource}.{group}".rstrip("."), *rule.get("resourceNames", [])])
            place = role["metadata"].get("namespace", "*")
            lines.add(f"{place} {subject}: {' '.join(rule['verbs'])}")
    return lines


def records_in(stderr):
    return [json.loads(line) for line in stderr.splitlines()]
