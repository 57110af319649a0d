"""Gitea and MediaWiki themselves, on loopback and seeded with a known graph."""

import os
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

PASSWORD = "only-for-this-test-1"
GITEA_SETTINGS = """
RUN_USER = {user}
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
"""
WIKI_PAGE = """<page><title>{}</title><revision><timestamp>2021-01-01T00:00:00Z</timestamp>
<contributor><username>Admin</username></contributor><text>{}</text></revision></page>"""


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def _serving(command, url, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet, **options) as process:
        try:
            for _ in range(600):
                with suppress(httpx.TransportError):
                    httpx.get(url, trust_env=False)
                    break
                time.sleep(0.1)
            yield
        finally:
            process.kill()


@contextmanager
def gitea(program, edges):
    """Gives its URL, an administrator's client, and the token of an ordinary account."""
    import pwd

    # Gitea refuses to run as root.
    user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
    with tempfile.TemporaryDirectory() as folder:
        port, settings = _free_port(), Path(folder, "app.ini")
        settings.write_text(GITEA_SETTINGS.format(user=user.pw_name, folder=folder, port=port))
        for path in folder, settings:
            os.chown(path, user.pw_uid, user.pw_gid)
        environment = {"HOME": folder, "USER": user.pw_name, "PATH": os.environ["PATH"]}
        as_user = {"user": user.pw_uid, "group": user.pw_gid, "env": environment, "cwd": folder}
        command = [program, "-c", settings]

        def run(line):
            return subprocess.check_output([*command, *line.split()], text=True, **as_user)

        def token(name, extra=""):
            login = f"--username {name} --password {PASSWORD} --email {name}@example.test"
            run(f"admin user create {login} --must-change-password=false {extra}")
            return run(f"admin user generate-access-token -u {name} --scopes all --raw").split()[-1]

        run("migrate")
        url, headers = (
            f"http://127.0.0.1:{port}",
            {"Authorization": f"token {token('boss', '--admin')}"},
        )
        reader = token("reader")
        hooks = {"response": [httpx.Response.raise_for_status]}
        admin = httpx.Client(
            base_url=f"{url}/api/v1",
            headers=headers,
            event_hooks=hooks,
            trust_env=False,
            timeout=60,
        )
        with _serving([*command, "web"], url, **as_user), admin:
            for name in {f"u{number}" for edge in edges for number in edge}:
                account = {"username": name, "email": f"{name}@example.test", "password": PASSWORD}
                admin.post("/admin/users", json=account | {"must_change_password": False})
            for source, target in edges:
                admin.put(f"/user/following/u{target}", headers={"Sudo": f"u{source}"})
            yield url, admin, reader


@contextmanager
def mediawiki(home, texts):
    """Gives its URL, and a way to edit a page.

    `home` is where it is installed, and `texts` the wikitext by title.
    """
    with tempfile.TemporaryDirectory() as folder:
        address = f"127.0.0.1:{_free_port()}"
        url, settings = f"http://{address}", Path(folder, "LocalSettings.php")

        def run(script, *arguments, **options):
            command = ["php", f"{home}/maintenance/{script}", *arguments]
            subprocess.run(command, check=True, capture_output=True, **options)

        where = f"--dbtype sqlite --dbpath {folder}/data --confpath {folder} --server {url}"
        run("install.php", *where.split(), "--scriptpath", "", "--pass", PASSWORD, "Wiki", "Admin")
        with settings.open("a") as file:
            file.write(
                "$wgPingback = $wgUseInstantCommons = $wgEnableEmail = false; $wgJobRunRate = 0;"
            )
        environment = os.environ | {"MW_CONFIG_FILE": str(settings)}
        pages = "".join(WIKI_PAGE.format(*page) for page in texts.items())
        dump = Path(folder, "dump.xml")
        dump.write_text(
            f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{pages}</mediawiki>'
        )
        run("importDump.php", dump, env=environment)

        def edit(title, text):
            run("edit.php", title, input=text.encode(), env=environment)

        with _serving(["php", "-S", address, "-t", home], f"{url}/api.php", env=environment):
            yield url, edit
