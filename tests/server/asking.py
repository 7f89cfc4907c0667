"""Asking a test's server, with a library's client or byte by byte."""

import http.client
import io
import json
from contextlib import closing

import httpx
import numpy as np
from PIL import Image

from tests.waiting import PATIENCE

JSON = {"Accept": "application/json"}
FORM = "multipart/form-data; boundary=edge"
OPENING = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
CLOSING = b"\r\n--edge--\r\n"


class Client(httpx.Client):
    """It reuses no connection, since the server may close an idle one at that very moment."""

    def __init__(self, base_url=""):
        limits = httpx.Limits(max_keepalive_connections=0)
        super().__init__(base_url=base_url, timeout=PATIENCE, limits=limits, trust_env=False)


HTTP = Client()


def encoded(array, format="png", **options):
    buffer = io.BytesIO()
    Image.fromarray(array).save(buffer, format, **options)
    return buffer.getvalue()


def noise(side, format="png"):
    return encoded(np.random.default_rng(0).integers(0, 256, (side, side), np.uint8), format)


def detect(address, **headers):
    return HTTP.post(f"{address}/api/detect", files={"file": noise(20)}, headers=headers)


def unfinished_upload(address, start, headers):
    connection = http.client.HTTPConnection(address.removeprefix("http://"), timeout=PATIENCE)
    connection.request("POST", "/api/detect", None, {"Content-Type": FORM, **headers})
    connection.send(start)
    return closing(connection)


def answer_to(upload):
    with upload as connection:
        answer = connection.getresponse()
        return answer.status, json.load(answer)["detail"]
