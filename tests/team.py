"""A shop with two regions, and its team. Each text that only one region may see has that region's mark."""

from contextlib import contextmanager
from pathlib import Path

import yaml
from conftest import make_db, write
from fastapi.testclient import TestClient

from text2sql.cli.serving import _settings
from text2sql.config.setup import Setup
from text2sql.server.app import create_app
from text2sql.server.service import Service

WEST, EAST, HIDDEN = "Wq7", "Eq7", "Hq7"
SHOP = f"""
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, region TEXT, email TEXT);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers(id), region TEXT, status TEXT, total INTEGER
);
INSERT INTO customers VALUES (1, 'Alpha {WEST}', 'West', 'a@{HIDDEN}'), (2, 'Beta {EAST}', 'East', 'b@{HIDDEN}'),
  (3, 'Gamma {EAST}', 'East', 'c@{HIDDEN}');
INSERT INTO orders VALUES (1, 1, 'West', 'paid', 10), (2, 1, 'West', 'held {WEST}', 20), (3, 2, 'East', 'paid', 300),
  (4, 3, 'East', 'held {EAST}', 4000);
CREATE VIEW spend AS SELECT c.name, sum(o.total) AS total FROM orders o JOIN customers c ON c.id = o.customer_id
  GROUP BY c.name;
"""
TOTAL = "SELECT sum(total) AS total FROM orders"
SALES = {"hide": ["customers.email"], "rows": {"orders": "region = :region", "customers": "region = :region"}}


def team_config(uri=None, namespace=None, roles=None, users=None, top=None, path="agent.yml", **service):
    """Each user's token is their name, twice."""
    people = {
        "ana": {"roles": ["sales"], "attributes": {"region": "West"}},
        "bo": {"roles": ["sales"], "attributes": {"region": "East"}},
        "rae": {"roles": ["steward"]},
        "root": {"roles": ["owner"]},
        **(users or {}),
    }
    service |= {
        "users": {name: {"token": name * 2, **own} for name, own in people.items() if own is not None},
        "roles": {
            "sales": {"namespaces": {"dw": SALES}},
            "steward": {"review": True, "namespaces": {"dw": {}}},
            "owner": {"admin": True},
            **(roles or {}),
        },
    }
    if uri is None and not (uri := Path("team.db")).exists():
        make_db(uri, SHOP)
    dw = {"uri": str(uri), "examples": "examples.yml", **(namespace or {})}
    return write(path, yaml.safe_dump({"namespace": {"dw": dw}, "service": service, **(top or {})}))


class As:
    """One user's requests to the API."""

    def __init__(self, client, token):
        self._client, self._headers = client, {"Authorization": f"Bearer {token}"}

    def get(self, path, **parameters):
        return self._client.get(f"/api/v1/{path}", headers=self._headers, params=parameters)

    def post(self, path, **body):
        return self._client.post(f"/api/v1/{path}", headers=self._headers, json=body)

    def send(self, method, path, **options):
        headers = self._headers | {"Content-Type": "application/json"}
        return self._client.request(method, f"/api/v1/{path}", headers=headers, **options)

    def ask(self, question, **body):
        return self.post("ask", question=question, **body).json()

    def sql(self, sql, **body):
        return self.post("sql", sql=sql, **body).json()


@contextmanager
def served(model=None, flows=(), url="http://localhost", config=None):
    """The client has a member for each of the usual users."""
    service = Service(Setup(None, model, config=config))
    with TestClient(create_app(service, _settings(service.config), flows), url) as client:
        for name in ("ana", "bo", "rae", "root"):
            setattr(client, name, As(client, name * 2))
        yield client
