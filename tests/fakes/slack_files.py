"""Slack's files: downloads, and the upload in three steps that replaced `files.upload`."""

import json

from aiohttp import web

from tests.fakes.slack_api import BOT, BOT_ID, BOT_TOKEN, SlackApi, SlackError


class SlackFiles(SlackApi):
    def __init__(self, **options):
        super().__init__(**options)
        self.files, self.contents = {}, {}  # by id; an upload is no file until it is completed
        self._uploads = {}

    def routes(self):
        transfers = [web.get("/files/{id}", self._download), web.post("/files/{id}", self._upload)]
        return [*super().routes(), *transfers]

    def add_file(self, user, name, content=b"\x89PNG", id=None, **fields):
        """Returns the file as it is listed in a message's `files`."""
        id = id or f"F{len(self.contents):08}"
        self.contents[id] = content
        self.files[id] = {"id": id, "user": user, "name": name, "size": len(content)}
        self.files[id] |= {"mode": "hosted", "url_private": f"{self.url}/files/{id}", **fields}
        return self.files[id]

    def shared_files(self):
        """(channel, thread, name, content) of each file that the bot has shared and not deleted."""
        return [
            (room.id, message.get("thread_ts"), file["name"], self.contents[file["id"]])
            for room in self.rooms.values()
            for message in room.messages.values()
            for file in message.get("files", ())
            if message["user"] == BOT and file["id"] in self.files
        ]

    async def _download(self, request):
        signed_in = request.headers.get("Authorization") == f"Bearer {BOT_TOKEN}"
        if not signed_in or "files:read" not in self.scopes:
            raise web.HTTPFound("/signin")
        return web.Response(body=self.contents[request.match_info["id"]])

    async def _upload(self, request):
        id, content = request.match_info["id"], await request.read()
        if len(content) != self._uploads[id]["length"]:
            raise web.HTTPInternalServerError
        self.contents[id] = content
        return web.Response(text=f"OK - {len(content)}")

    def files_info(self, given):
        if given["file"] not in self.files:
            raise SlackError("file_not_found")
        return {"file": self.files[given["file"]]}

    def files_delete(self, given):
        if self.files_info(given)["file"]["user"] != BOT:
            raise SlackError("cant_delete_file")
        del self.files[given["file"]]
        return {}

    def files_getUploadURLExternal(self, given):
        id = f"F{len(self.contents):08}"
        self.contents[id] = None
        self._uploads[id] = {"name": given["filename"], "length": int(given["length"])}
        return {"file_id": id, "upload_url": f"{self.url}/files/{id}"}

    def files_completeUploadExternal(self, given):
        room, files = self._room({"channel": given["channel_id"]}), []
        for id in (entry["id"] for entry in json.loads(given["files"])):
            if id not in self._uploads or self.contents[id] is None:  # it works only once
                raise SlackError("file_not_found")
            files.append(self.add_file(BOT, self._uploads.pop(id)["name"], self.contents[id], id))
        self.write(BOT, room.id, "", given.get("thread_ts"), bot_id=BOT_ID, files=files)
        return {"files": [{"id": file["id"]} for file in files]}
