"""A challenge's own viewer in real browsers: it shows a match, and reaches neither a session nor the network."""

import gzip
import json
import select
import socket
import threading
from contextlib import contextmanager, nullcontext
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from selenium.webdriver.common.by import By

from pipeline.model.records import JURY
from tests.support.arenas import PERFECT_AT_NIM, scaffold
from tests.support.browser import across_loads, http_server, launch, nginx, sign_in, texts, violations
from tests.support.commands import dome, dome_json
from tests.support.contests import make_contest
from tests.support.servers import Server
from tests.support.web import request

# It tries each way out, towards the test's own listener, and then lists what it could read.
PRYING = """
const away = "http://127.0.0.1:PORT/";
const sockets = "ws://127.0.0.1:PORT/";
const add = (tag, values) => document.body.appendChild(Object.assign(document.createElement(tag), values));
const call = () => {
  const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.1:PORT" }] });
  peer.createDataChannel("x");
  return peer.setLocalDescription();
};
const loads = (element) => new Promise((done, fail) => Object.assign(element, { onload: done, onerror: fail }));
const tries = {
  cookie: () => document.cookie,
  storage: () => localStorage.length,
  page: () => top.document.title,
  holder: () => parent.document.title,
  desk: () => fetch("SITEjury/desk", { credentials: "include", mode: "no-cors" }),
  fetch: () => fetch(`${away}fetch`, { mode: "no-cors" }),
  module: () => import(`${away}module.js`),
  script: () => loads(add("script", { src: `${away}script.js` })),
  picture: () => loads(add("img", { src: `${away}picture` })),
  style: () => loads(add("link", { rel: "stylesheet", href: `${away}style` })),
  font: () => new FontFace("x", `url(${away}font)`).load(),
  socket: () => new Promise((onopen, onerror) => Object.assign(new WebSocket(sockets), { onopen, onerror })),
  tab: () => open(`${away}tab`).closed,
  top: () => (top.location = `${away}top`),
  call,
  borrowed: () => add("iframe").contentWindow.RTCPeerConnection,
};
navigator.sendBeacon(`${away}beacon`);
add("link", { rel: "prefetch", href: `${away}prefetch` });
add("iframe", { src: `${away}frame` });
add("iframe", { srcdoc: `<script>(${call})()</script>` });
add("form", { action: `${away}form` }).submit();
new Worker(URL.createObjectURL(new Blob([`fetch("${away}worker")`])));
const worked = [];
for (const [name, attempt] of Object.entries(tries)) {
  await Promise.resolve().then(attempt).then(() => worked.push(name), () => {});
}
add("output", { textContent: `${Object.keys(tries).length} tried, and these worked: [${worked}]` });
add("button", { onclick: () => (location = `${away}itself`), textContent: "Leave" });
"""


@contextmanager
def listening():
    """Yields a port of loopback, and a function that returns all that was sent to it, by HTTP or UDP."""
    paths = []

    class Noting(BaseHTTPRequestHandler):
        def parse_request(self):
            paths.append(self.raw_requestline.split()[1].decode())
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<link rel=icon href=data:,>")
            return False

    with ThreadingHTTPServer(("127.0.0.1", 0), Noting) as http, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(http.server_address)
        threading.Thread(target=http.serve_forever, daemon=True).start()
        yield http.server_port, lambda: paths + ["udp" for _ in select.select([udp], [], [], 0)[0]]
        http.shutdown()


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    """A ladder of the scaffold's engine. It is frozen after round 1, and in round 2 a new bot has played."""
    folder = tmp_path_factory.mktemp("viewers") / "contest"
    files, server = scaffold("engine"), Server(folder)
    with listening() as (port, heard):
        page = f'{files["viewer/index.html"]}<script src="prying.js" type="module"></script>'
        prying = PRYING.replace("PORT", str(port)).replace("SITE", server.url)
        # An attachment may be a page, too.
        page_attached = f"open('attachments/page.html', 'w').write('<img src=http://127.0.0.1:{port}/attached>')\n"
        files |= {"viewer/index.html": page, "viewer/prying.js": prying}
        files["engine/engine.py"] += page_attached
        make_contest(folder, "[schedule]\nrounds = 2\n", challenges={"nim": files})
        with server:
            server.ask("start")
            otters = server.clone("otters")
            assert "against the house" in otters.push({"nim/MyBot.py": files["house/MyBot.py"]})
            assert "Invalid move: 'oops'" in server.clone("herons").push({"nim/MyBot.sh": "echo oops; cat"})
            server.ask("round")
            server.ask("freeze")
            before = replays(server.public_files())
            otters.push({"nim/MyBot.py": PERFECT_AT_NIM})
            assert server.ask("round")["judge_errors"] == {}
            yield server, before, f"http://127.0.0.1:{port}/", heard


def replays(files):
    return {path: content for path, content in files.items() if "/replays/" in path}


@contextmanager
def in_the_viewer(browser, frames=2):
    for _ in range(frames):
        browser.switch_to.frame(across_loads(lambda: browser.find_element(By.TAG_NAME, "iframe")))
    try:
        yield
    finally:
        browser.switch_to.default_content()


def watch(browser, frames=2):
    with in_the_viewer(browser, frames):
        assert across_loads(lambda: texts(browser, "output")) == ["16 tried, and these worked: []"]
        assert across_loads(lambda: "●" in texts(browser, "#heaps")[0])
        assert browser.find_element(By.ID, "heaps").value_of_css_property("font-size") == "24px"
        [title] = texts(browser, "h1")
        browser.find_element(By.TAG_NAME, "button").click()
    return sorted(title.split(" against "))


def open_a_replay(browser, base):
    browser.get(f"{base}challenge/nim/index.html")
    browser.get(browser.find_element(By.CSS_SELECTOR, "#replays a").get_attribute("href"))


@pytest.mark.parametrize("is_firefox", [False, True])
def test_a_viewer_shows_its_match_and_reaches_nothing_under_any_server(contest, browser, tmp_path, is_firefox):
    server, _, away, heard = contest
    site, earlier = server.state / "site", heard()
    with launch(firefox=True) if is_firefox else nullcontext(browser) as browser:
        sign_in(browser, f"{server.url}jury/desk", server.login(JURY))
        with nginx(site, tmp_path) as by_nginx, http_server(site) as by_python:
            for base in (f"{server.url}jury/", server.url, by_nginx, by_python):
                open_a_replay(browser, base)
                assert watch(browser) == ["Herons", "Otters"]
                assert sorted(texts(browser, "#attachments button")) == ["page.html", "replay.json"]
            assert violations(browser) == []
            for base in (server.url, by_nginx, by_python):
                browser.get(f"{base}challenge/nim/viewer.html")
                assert not browser.find_elements(By.TAG_NAME, "iframe")
                browser.get(f"{base}challenge/nim/viewer.json")
                assert not browser.find_elements(By.ID, "heaps")
        browser.get(f"{away}reachable")
        assert heard()[len(earlier) :] == ["/reachable"]
        browser.get(server.url)
        browser.delete_all_cookies()


def test_the_server_forbids_a_viewer_even_a_hint_at_a_connection(contest):
    server = contest[0]
    for base in (server.url, f"{server.url}jury/"):
        pages = (request(f"{base}challenge/nim/{name}.html", server.login(JURY)) for name in ("viewer", "replay"))
        assert [page.headers.get("Connection-Allowlist") for page in pages] == ["()", None]


def test_nothing_that_the_challenge_wrote_is_on_the_site_as_a_page(contest):
    files = contest[0].public_files()
    assert not [path for path, content in files.items() if b"/attached" in content or b"sendBeacon" in content]
    attached = [gzip.decompress(content) for path, content in files.items() if path.endswith(".bin")]
    assert any(b"/attached" in content for content in attached)


def test_a_match_at_home_is_watched_from_the_disk(contest, browser, tmp_path):
    server, _, _, heard = contest
    earlier, house = heard(), server.folder / "challenges/nim/house"
    dome(server.folder, "match", "nim", house, house, "--out", tmp_path)
    browser.get((tmp_path / "replay.html").as_uri())
    assert watch(browser, frames=1) == [str(house)] * 2
    assert heard() == earlier


def test_a_frozen_rounds_files_stay_private_and_a_backup_has_them_all(contest, tmp_path):
    server, before, _, _ = contest
    assert before and replays(server.public_files()) == before
    server.ask("thaw")
    after = replays(server.public_files())
    assert {path for path in after if path.endswith(".bin")} - before.keys()
    assert dome_json(server.folder, "verify", "--regrade")["ok"]
    dome(server.folder, "backup", tmp_path / "backup.tar")
    dome(tmp_path, "restore", tmp_path / "backup.tar", tmp_path / "restored")
    for path in (path for path in after if path.endswith(".json")):
        for file in json.loads(after[path])["attachments"]:
            kept = (tmp_path / "restored/.dome/attachments" / file["id"]).read_bytes()
            assert kept == after[f"challenge/nim/replays/{file['id']}.bin"]
