"""The data inside a page, read without a browser."""

import base64
import json
import re
import zlib


def page_data(html):
    packed = re.search(r'<script id="data"[^>]*>(.*?)</script>', html, re.S)[1]
    return json.loads(zlib.decompress(base64.b64decode(packed)))


def embedded_text(html):
    excerpts = [e for file in page_data(html)["files"] for e in file.get("excerpts", [])]
    return "\n".join(line for excerpt in excerpts for line in excerpt["lines"])
