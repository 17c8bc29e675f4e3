"""What the conformance drivers of the HTTP fakes share."""

from askbot.testing.conformance import Driver, Session


class HttpDriver(Driver):
    def __init__(self, adapter, fake, host):
        self.adapter, self.fake, self.host = adapter, fake, host
        self.options = {}
        self._opened = []

    def connect(self):
        options = self.adapter.Options(**self.fake.account | self.options)
        self._opened.append(self.adapter(options, self.host))
        return self._opened[-1]

    async def start(self, **options):
        """A bot with these options that has made its first poll."""
        self.options = options
        session = Session(self)
        await session.catch_up()
        return session

    async def notified(self):
        return self.fake.notified()

    async def aclose(self):
        for adapter in self._opened:
            await adapter.close()
