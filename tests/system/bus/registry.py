"""A schema registry on loopback, with the two requests of Confluent's API that a reader makes."""

import base64
import http.server
import json
import re
import ssl
import threading
import urllib.parse

from servers import PASSWORD, USER


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        status, answer = self.server.answer(self.path, self.headers.get("Authorization"))
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/vnd.schemaregistry.v1+json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Registry(http.server.ThreadingHTTPServer):
    def __init__(self, certificate=None):
        """With a certificate and its key, it wants TLS, that certificate and the password."""
        super().__init__(("127.0.0.1", 0), Handler)
        self.schemas, self.subjects, self.asked = [], {}, []
        self.is_away, self.is_secure = False, certificate is not None
        self.url = f"http://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate[0])
            context.load_cert_chain(*certificate)
            context.verify_mode = ssl.CERT_REQUIRED
            self.socket = context.wrap_socket(self.socket, server_side=True)
            self.url = f"https://localhost:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def register(self, schema, subject="readings-value", **members):
        """Returns what comes before a message's data."""
        self.schemas.append({"schema": json.dumps(schema), **members})
        self.subjects.setdefault(subject, []).append(self.schemas[-1])
        return b"\0" + len(self.schemas).to_bytes(4, "big")

    def answer(self, path, authorization):
        self.asked.append(path)
        if self.is_away:
            return 500, {"error_code": 50001, "message": "Error in the backend data store"}
        wanted = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        if self.is_secure and authorization != wanted:
            return 401, {"error_code": 401, "message": "Unauthorized"}
        if found := re.fullmatch(r"/schemas/ids/(\d+)", path):
            known, missing = self.schemas, 40403
        elif found := re.fullmatch(r"/subjects/([^/]+)/versions/(\d+)", path):
            known, missing = self.subjects.get(urllib.parse.unquote(found[1]), []), 40402
        else:
            return 404, {"error_code": 404, "message": "HTTP 404 Not Found"}
        if not 0 < (number := int(found.groups()[-1])) <= len(known):
            return 404, {"error_code": missing, "message": "Not found"}
        return 200, known[number - 1]
