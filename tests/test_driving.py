"""The browser of the tests notes what a page asks for elsewhere, and does not send it."""

import pytest


@pytest.mark.browser
def test_a_request_for_another_name_is_noted_and_fails(tab, server):
    same_server = server.address.replace("127.0.0.1", "localhost").partition("?")[0]
    other = tab.page.context.new_page()
    with other.expect_event("requestfailed") as failed:
        other.set_content(f'<img src="{same_server}">')
    assert "NAME_NOT_RESOLVED" in failed.value.failure
    assert tab.leave() == [same_server]
