import pytest

from askbot.testing.conformance import AdapterConformance


class TestByMessage(AdapterConformance):
    pass


class TestInTopic(AdapterConformance):
    @pytest.fixture
    def driver(self, driver):
        driver.options = {"ask_in": "topic"}
        return driver


class TestOnAForumThatServesLittle(AdapterConformance):
    @pytest.fixture
    def driver(self, driver):
        driver.forum.without("/site*", "/categories.json", "/c/*", "/t/external_id/*")
        return driver
