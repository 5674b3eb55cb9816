"""History and examples stay with their database, wherever it goes."""

from pathlib import Path

from conftest import SHOP, cli, cli_json, make_db, namespace, serving

COUNT = "SELECT count(*) FROM orders"


def remember(*flags):
    assert cli("examples", "add", "How many?", COUNT, *flags).returncode == 0
    return cli_json("sql", COUNT, *flags)["run_id"]


def kept(run_id, *flags):
    """How many conversations and examples there are, and whether a run's link opens."""
    with serving(*flags) as client:
        conversations, link = client.get("/api/v1/conversations").json()["total"], client.get(f"/api/v1/runs/{run_id}")
    return conversations, len(cli_json("examples", "list", *flags)["examples"]), link.is_success


def test_after_the_folder_is_renamed():
    run_id = remember("--db", make_db("first/shop.db", SHOP))
    Path("first").rename("second")
    assert kept(run_id, "--db", "second/shop.db") == (1, 1, True)
    assert kept(run_id, "--db", make_db("third/shop.db", SHOP)) == (0, 0, False)


def test_after_init(shop):
    run_id = remember("--db", shop)
    assert cli("init", "--db", shop).returncode == 0
    assert kept(run_id) == (1, 1, True)


def test_a_namespace_that_names_another_database_starts_afresh(shop):
    namespace(shop)
    run_id = remember()
    namespace(make_db("other.db", SHOP))
    assert kept(run_id) == (0, 0, False)
    namespace(shop)
    assert kept(run_id) == (1, 1, True)
