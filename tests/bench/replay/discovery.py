"""The fixed documents of legacy discovery, by path, for a server that serves only pods."""

DOCUMENTS: dict[str, object] = {
    "/version": {
        "major": "1",
        "minor": "34",
        "gitVersion": "v1.34.0",
        "gitCommit": "",
        "gitTreeState": "clean",
        "buildDate": "2025-01-01T00:00:00Z",
        "goVersion": "",
        "compiler": "gc",
        "platform": "linux/amd64",
    },
    "/api": {"kind": "APIVersions", "versions": ["v1"], "serverAddressByClientCIDRs": []},
    "/apis": {"kind": "APIGroupList", "apiVersion": "v1", "groups": []},
    "/api/v1": {
        "kind": "APIResourceList",
        "groupVersion": "v1",
        "resources": [
            {
                "name": "pods",
                "singularName": "pod",
                "shortNames": ["po"],
                "kind": "Pod",
                "namespaced": True,
                "verbs": ["list", "patch", "watch"],
            },
            # kopf does not start until it has discovered this kind, though it never reads it.
            {
                "name": "namespaces",
                "singularName": "namespace",
                "kind": "Namespace",
                "namespaced": False,
                "verbs": [],
            },
        ],
    },
}
