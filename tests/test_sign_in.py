"""Sign-in through a real provider of OpenID Connect on loopback, and tokens from a host application."""

import sqlite3
import time
from contextlib import closing

import httpx
import jwt
import oidc_provider_mock
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from team import TOTAL, As, served, team_config

SECRET = "0123456789abcdef" * 3
PEOPLE = {
    "wes": {"email": "wes@example.com", "groups": ["Sales EU", "owner"], "org": {"region": "West"}},
    "nobody": {"email": "nobody@example.com", "groups": []},
    "liar": {"email": "root", "email_verified": False, "groups": ["Sales EU"]},
}


@pytest.fixture(scope="module")
def provider():
    people = [oidc_provider_mock.User(sub=name, claims=claims) for name, claims in PEOPLE.items()]
    with oidc_provider_mock.run_server_in_thread(user_claims=people, require_nonce=True) as server:
        yield f"http://localhost:{server.server_port}"


def with_oidc(provider, **service):
    claims = {"roles_claim": "groups", "role_names": {"Sales EU": "sales"}, "attributes": {"region": "org.region"}}
    team_config(oidc={"issuer": provider, "client_id": "text2sql", "client_secret": "any", **claims}, **service)


def callback_for(client, who, login="/auth/login"):
    sent = client.get(login, follow_redirects=False).headers["location"]
    assert "code_challenge_method=S256" in sent
    return httpx.post(sent, data={"sub": who} if who else {"action": "deny"}).headers["location"]


def sign_in(client, who, login="/auth/login"):
    return client.get(callback_for(client, who, login), follow_redirects=False)


def test_signing_in_and_out(provider):
    with_oidc(provider)
    with served() as client, served() as second:
        assert client.get("/api/v1/me").json()["sign_in"]
        done = sign_in(client, "wes", "/auth/login?next=run%3D7")
        cookie = done.headers.get_list("set-cookie")[0]
        assert (done.headers["location"], "HttpOnly" in cookie, "SameSite=lax" in cookie) == (
            "http://localhost/#run=7",
            True,
            True,
        )
        me = client.get("/api/v1/me").json()
        assert (me["user"], me["roles"], me["admin"]) == ("wes@example.com", ["sales"], False)
        csrf, body = {"X-CSRF-Token": me["csrf_token"]}, {"sql": TOTAL}
        second.cookies = client.cookies
        assert second.post("/api/v1/sql", json=body, headers=csrf).json()["rows"] == [[30]]
        assert client.post("/api/v1/sql", json=body).status_code == 403
        assert client.get("/api/v1/runs", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
        assert client.post("/api/v1/logout", headers=csrf).status_code == 204
        assert [one.get("/api/v1/me").status_code for one in (client, second)] == [401, 401]


def test_a_sign_in_expires(provider, home):
    with_oidc(provider)
    with served() as client:
        sign_in(client, "wes")
        with closing(sqlite3.connect(home / "runs.db")) as store, store:
            assert client.cookies["text2sql_session"] not in str(
                store.execute("SELECT * FROM text2sql_sessions").fetchall()
            )
            store.execute("UPDATE text2sql_sessions SET expires = '2020'")
        assert client.get("/api/v1/me").status_code == 401


@pytest.mark.parametrize(
    ("who", "said"), [("nobody", "has no role"), ("liar", "not verified"), (None, "access_denied")]
)
def test_who_is_not_let_in_is_told_why(provider, who, said):
    with_oidc(provider)
    with served() as client:
        refused = sign_in(client, who)
        assert (refused.status_code, said in refused.text, client.get("/api/v1/me").status_code) == (403, True, 401)


def test_a_sign_in_that_another_browser_began_is_refused(provider):
    with_oidc(provider)
    with served() as client, served() as other:
        theirs = callback_for(other, "wes")
        assert client.get(theirs).status_code == 403
        ours = callback_for(client, "wes")
        swapped = httpx.URL(theirs).copy_set_param("state", httpx.URL(ours).params["state"])
        assert client.get(str(swapped)).status_code in (403, 502)
        assert client.get("/api/v1/me").status_code == 401


def test_under_a_path_prefix(provider):
    with_oidc(provider, public_url="https://sql.example.com/ask")
    with served(url="https://sql.example.com") as client:
        assert client.get("/ask", follow_redirects=False).headers["location"] == "/ask/"
        done = sign_in(client, "wes", "/ask/auth/login?next=//other.example")
        cookie = done.headers.get_list("set-cookie")[0]
        assert done.headers["location"].startswith("https://sql.example.com/ask/")
        assert "other.example" not in done.headers["location"]
        assert ("Secure" in cookie, "Path=/ask/" in cookie) == (True, True)
        assert client.get("/ask/api/v1/me").json()["user"] == "wes@example.com"
        assert [client.get(path).status_code for path in ("/ask/", "/ask/page/app.js", "/page/app.js")] == [200] * 3


def signed(key=SECRET, algorithm="HS256", **changes):
    claims = {"sub": "ana", "aud": "text2sql", "exp": time.time() + 60, "roles": ["sales", "owner", "(admin)"]}
    claims |= {"attributes": {"region": "East"}, **changes}
    return jwt.encode({name: value for name, value in claims.items() if value is not None}, key, algorithm)


def test_a_host_application_signs_for_its_own_users():
    team_config(host_app={"secret": SECRET, "origins": ["https://app.example.com"]})
    with served() as client:
        guest = As(client, signed())
        assert guest.sql(TOTAL)["rows"] == [[4300]]
        assert [guest.get("me").json()[key] for key in ("user", "roles")] == ["host:ana", ["sales"]]
        assert client.ana.get("runs").json()["total"] == 0
        bad = [signed(exp=1), signed(exp=None), signed(aud="other"), signed(SECRET[::-1]), signed(None, "none")]
        assert [As(client, token).get("me").status_code for token in bad] == [401] * 5
        assert As(client, signed(attributes={"region": {"a": 1}})).get("me").status_code == 403
        assert As(client, signed(attributes={})).post("sql", sql=TOTAL).status_code == 403
        for origin, allowed in (("https://app.example.com", True), ("https://other.example", False)):
            asked = {
                "Origin": origin,
                "Access-Control-Request-Method": "POST",
                "Access-Control-Request-Headers": "authorization",
            }
            headers = client.options("/api/v1/ask", headers=asked).headers
            assert ("access-control-allow-origin" in headers, "access-control-allow-credentials" in headers) == (
                allowed,
                False,
            )


def test_a_host_application_with_a_key_pair():
    key = ec.generate_private_key(ec.SECP256R1())
    public = key.public_key().public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
    team_config(host_app={"public_key": public.decode()})
    with served() as client:
        assert [As(client, token).get("me").status_code for token in (signed(key, "ES256"), signed())] == [200, 401]
