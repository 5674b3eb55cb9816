"""ClickHouse's HTTP interface in front of chdb, which is the real engine without a server. Arguments: port, folder.

chdb has no accounts. `reader` gets the setting that a read-only profile has.
"""

import re
import sys
from base64 import b64decode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain
from urllib.parse import parse_qsl, urlsplit

import chdb

PORT, FOLDER = int(sys.argv[1]), sys.argv[2]
OF_HTTP = re.compile(r"query|database|wait_end_of_query|send_progress.*|http_.*|enable_http.*|client_protocol_version")
kept_open = chdb.connect(FOLDER)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        given = dict(parse_qsl(urlsplit(self.path).query))
        body = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
        # chdb chooses each query's id itself, so the client's goes into the comment.
        sql = (given.get("query", "") + body).replace("WHERE query_id", "WHERE Settings['log_comment']")
        if "query_id" in given:
            given["log_comment"] = given.pop("query_id")
        connection, stream = chdb.connect(FOLDER), None
        try:
            try:
                connection.query(f"USE {given.get('database', 'default')}")
                connection.query("SET max_threads = 1")
                if b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).startswith(b"reader"):
                    connection.query("SET readonly = 2")
                if settings := [f"{name} = '{value}'" for name, value in given.items() if not OF_HTTP.fullmatch(name)]:
                    connection.query(f"SET {', '.join(settings)}")
                kind = "Native" if sql.endswith("FORMAT Native") else "TSV"
                if re.match(r"\s*(SELECT|WITH)", sql) and kind == "Native":
                    stream = connection.send_query(sql.removesuffix("FORMAT Native"), kind)
                    blocks = (block.bytes() for block in stream)
                else:
                    blocks = iter([connection.query(sql, kind).bytes()])
                first = next(blocks, b"")
            except Exception as error:
                return self.reply(500, [str(error).encode()], {"X-ClickHouse-Exception-Code": 1})
            return self.reply(200, chain([first], blocks), {})
        finally:
            if stream:
                stream.close()
            connection.close()

    do_GET = do_POST

    def reply(self, status, blocks, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for block in blocks:
            self.wfile.write(block)

    def log_message(self, *_):
        pass


ThreadingHTTPServer(("127.0.0.1", PORT), Handler).serve_forever()
