import base64
import http.client
from contextlib import closing
from urllib.parse import urlsplit


def get(url, login=None, method="GET"):
    """The status and the text. The path is sent exactly as written."""
    parts = urlsplit(url)
    headers = {"Authorization": f"Basic {base64.b64encode(':'.join(login).encode()).decode()}"} if login else {}
    with closing(http.client.HTTPConnection(parts.hostname, parts.port)) as connection:
        connection.request(method, url.partition(parts.netloc)[2], headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode(errors="replace")
