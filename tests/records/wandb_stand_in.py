"""Just enough of a W&B server, on loopback, to take runs and views, and to list them."""

import gzip
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PAGE = 2


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.runs = {}
        self.views = {}
        self.requests = []
        self.refusal = None  # An HTTP status, for every request.

    def add(self, name, summary=None, state="running"):
        run = {"id": name, "name": name, "state": state, "config": "{}", "history": [], "files": {}}
        return self.runs.setdefault(name, run | {"summaryMetrics": json.dumps(summary or {})})

    def graphql(self, operation, variables):
        match operation:
            case "UpsertBucket":
                run = self.add(variables.get("name") or variables["id"])
                run.update({key: value for key, value in variables.items() if value})
                project = {"id": "p", "name": "pgnn", "entity": {"id": "e", "name": "lab"}}
                bucket = {"id": run["id"], "name": run["name"], "project": project}
                return {"upsertBucket": {"bucket": bucket, "inserted": True}}
            case "CreateRunFiles":
                files = [
                    {"name": name, "uploadUrl": f"{self.url}/upload/{variables['run']}/{name}"}
                    for name in variables["files"]
                ]
                reply = {"runID": variables["run"], "uploadHeaders": [], "files": files}
                return {"createRunFiles": reply}
            case "View":
                named = (v for v in self.views.values() if v["name"] == variables["viewName"])
                return {"project": {"allViews": {"edges": [{"node": view} for view in named]}}}
            case "UpsertView2":
                key = variables.get("id") or f"view{len(self.views)}"
                self.views[key] = variables | {"id": key, "updatedAt": "2026-01-01T00:00:00"}
                return {"upsertView": {"view": self.views[key], "inserted": "id" not in variables}}
            case "Runs":
                return {
                    "project": self._page(variables) if variables["project"] == "pgnn" else None
                }
        return {"viewer": {"id": "v", "entity": "lab", "username": "lab", "flags": "{}"}}

    def stream(self, name, update):
        run, files = self.runs[name], update.get("files", {})
        run["history"] += map(json.loads, files.get("wandb-history.jsonl", {}).get("content", []))
        if "wandb-summary.json" in files:
            run["summaryMetrics"] = files["wandb-summary.json"]["content"][-1]
        if update.get("complete"):
            run["state"] = "failed" if update["exitcode"] else "finished"

    def _page(self, variables):
        start = int(variables.get("cursor") or 0)
        runs = list(self.runs.values())
        edges = [{"node": run, "cursor": str(i)} for i, run in enumerate(runs, start=1)]
        info = {"endCursor": str(start + PAGE), "hasNextPage": start + PAGE < len(runs)}
        return {"runCount": len(runs), "runs": {"edges": edges[start:][:PAGE], "pageInfo": info}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, reply = self.server, {}
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Content-Encoding") == "gzip":
            body = gzip.decompress(body)
        server.requests.append(self.path)
        if server.refusal:
            self.send_error(server.refusal)
            return
        if self.path == "/graphql":
            request = json.loads(body)
            operation = re.search(r"(?:query|mutation) (\w+)", request["query"])[1]
            server.requests.append(operation)
            reply = {"data": server.graphql(operation, request.get("variables"))}
        elif self.path.endswith("/file_stream"):
            server.stream(self.path.split("/")[-2], json.loads(body))
        elif self.path.startswith("/upload/"):
            run, name = self.path.split("/", 3)[2:]
            server.runs[run]["files"][name] = body.decode(errors="replace")
        text = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    do_GET = do_PUT = do_POST

    def log_message(self, *_):
        """Keep requests out of the tests' output."""
