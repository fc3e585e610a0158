import platform

import httpx
import psutil
import pytest


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators keep memory in other ways")
def test_writing_notes_does_not_grow_the_server(serve):
    note = {"method": "note:create", "params": {"subject": "Birds", "oneline": "heron"}}
    others = set(psutil.Process().children())
    with httpx.Client(base_url=serve(), trust_env=False, timeout=60) as client:
        (server,) = set(psutil.Process().children()) - others
        for _ in range(80):
            client.post("/api/rpc", json=note).raise_for_status()
        memory = server.memory_info()
    assert (memory.rss - memory.shared) / 2**20 < 190  # about 110, and 290 with an arena for each thread
