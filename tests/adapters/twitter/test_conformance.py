from askbot.testing.conformance import AdapterConformance


class TestTwitter(AdapterConformance):
    pass
