"""A real browser, and the plain web servers that it reads the site from."""

import getpass
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from importlib.metadata import distribution
from urllib.parse import urlsplit

from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from pipeline import conda
from tests.support.commands import until
from tests.support.servers import free_port

_QUIET = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
_NGINX = """
user {user}; daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    types {{ text/html html; text/css css; text/javascript js; image/svg+xml svg; application/json json; }}
    access_log access.log;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ {server} }}
}}
"""


def launch(scripts=True, firefox=False):
    """Starts the machine's Chromium. Without one, or if asked, it starts Firefox from conda-forge."""
    if not firefox and (chromium := shutil.which("chromium")) and (driver := shutil.which("chromedriver")):
        options = webdriver.ChromeOptions()
        options.binary_location = chromium
        for flag in [*_QUIET.split(), "disable-sync", "no-proxy-server"]:
            options.add_argument(f"--{flag}")
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        options.add_experimental_option("prefs", {"profile.managed_default_content_settings.javascript": 2 - scripts})
        options.accept_insecure_certs = True
        browser = webdriver.Chrome(options, webdriver.ChromeService(driver))
    else:
        prefix = conda.fetch(("firefox", "geckodriver"))
        options = webdriver.FirefoxOptions()
        options.add_argument("-headless")
        options.binary_location = str(prefix / "bin/FirefoxApp/firefox")
        options.set_preference("network.dns.disabled", True)
        options.set_preference("javascript.enabled", scripts)
        browser = webdriver.Firefox(options, webdriver.FirefoxService(str(prefix / "bin/geckodriver")))
    browser.set_script_timeout(120)
    resize(browser, 1366, 900)
    return browser


def resize(browser, width, height):
    if isinstance(browser, webdriver.Chrome):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    else:
        browser.set_window_size(width, height)


def texts(browser, selector):
    """Returns the text of each matching element that shows. It reads all at once, so no refresh comes between."""
    script = (
        "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e => e.innerText)"
    )
    return [" ".join(text.split()) for text in browser.execute_script(script, selector) or ()]


def across_loads(condition):
    """Waits for a condition, which may fail to be read while the browser goes to another page."""

    def holds():
        with suppress(WebDriverException):
            return condition()

    return until(holds)


def sign_in(browser, url, login, shows="main"):
    """Opens a signed-in page by way of the form, from a browser with no session."""
    browser.get(url)
    browser.find_element(By.NAME, "team").send_keys(login[0])
    browser.find_element(By.NAME, "token").send_keys(login[1], Keys.ENTER)
    across_loads(lambda: "signin" not in browser.current_url and texts(browser, shows))


def violations(browser):
    """What axe finds on the open page: everything in light colours, and then the contrast in dark ones."""
    axe = distribution("axe-playwright-python").locate_file("axe_playwright_python/axe.min.js").read_text()
    script = """
        const [done] = arguments, options = {iframes: false, resultTypes: ["violations"], preload: false};
        window.axe.run(options).then(async (light) => {
            document.documentElement.style.colorScheme = "dark";
            const dark = await window.axe.run({...options, runOnly: ["color-contrast"]});
            const found = [...light.violations, ...dark.violations];
            done(found.map(v => `${v.id}: ${v.nodes[0].html} ${v.nodes[0].failureSummary}`));
        }).catch(error => done([String(error)]));
    """
    return browser.execute_async_script(f"{axe};\n{script}")


@contextmanager
def nginx(site, scratch):
    """Yields the site's address, which has a path. Requests are logged in `scratch`/access.log."""
    port = free_port()
    location = f"location /contests/dome/ {{ alias {site}/; error_page 404 /contests/dome/404.html; }}"
    with _nginx(f"listen 127.0.0.1:{port}; {location}", port, scratch):
        yield f"http://127.0.0.1:{port}/contests/dome/"


def proxy(url, target, certificate, scratch):
    """Serves `target` at an address with HTTPS and a path, as the manual sets up nginx."""
    parts = urlsplit(url)
    tls = f"listen 127.0.0.1:{parts.port} ssl; ssl_certificate {certificate}; ssl_certificate_key {certificate};"
    location = f"location {parts.path} {{ proxy_pass {target}; proxy_set_header X-Forwarded-Proto $scheme; }}"
    return _nginx(f"{tls} {location}", parts.port, scratch)


def _nginx(server, port, scratch):
    (scratch / "nginx.conf").write_text(_NGINX.format(user=getpass.getuser(), server=server))
    program = conda.fetch(("nginx",)) / "sbin/nginx"
    return _listening([program, "-p", scratch, "-e", "stderr", "-c", scratch / "nginx.conf"], port)


@contextmanager
def http_server(site, port=None):
    port = port or free_port()
    with _listening([sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", site, str(port)], port):
        yield f"http://127.0.0.1:{port}/"


@contextmanager
def _listening(argv, port):
    def answers():
        assert process.poll() is None, f"{argv} ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(argv, stdout=subprocess.DEVNULL) as process:
        try:
            until(answers)
            yield
        finally:
            process.kill()
