"""The bot's encryption keys, and their place on the homeserver.

Keys are kept in the account's own data, sealed with a secret that only the ledger holds. So every
worker has them, and a restored ledger still has those that came after its backup.
"""

import asyncio
import hmac
from dataclasses import dataclass
from typing import Any

import vodozemac
from nio import Api as Nio
from nio.crypto import OlmAccount

from ..connection import Json
from .api import Api, Rejected, safe_to_repeat
from .direct import MEGOLM

_OLM = "m.olm.v1.curve25519-aes-sha2"
TAKEN = (
    "`access_token` is for a device whose keys another program or ledger made, so people's apps "
    "may refuse to encrypt for the bot; log in again for a token of its own"
)
UNSIGNED = (
    "the bot cannot sign its device, since another program or ledger set up the account's "
    "identity; apps that trust only signed devices will not share keys with it"
)


class Vault:
    def __init__(self, api: Api) -> None:
        self.api = api
        self._secret = ""

    async def secret(self) -> str:
        self._secret = self._secret or await self.api.host.secret()
        return self._secret

    async def get(self, *name: str) -> Json:
        return await self.api.account_data(await self._place(name))

    async def put(self, entry: Json, *name: str) -> None:
        await self.api.set_account_data(await self._place(name), entry)

    async def _place(self, name: tuple[str, ...]) -> str:
        """It depends on the secret, so that another ledger overwrites nothing."""
        digest = hmac.digest((await self.secret()).encode(), "\n".join(name).encode(), "sha256")
        return f"askbot.keys.{digest[:16].hex()}"


@dataclass(frozen=True)
class Device:
    account: OlmAccount
    warnings: tuple[str, ...]


class Keys:
    """The device publishes one lasting fallback key and no one-time keys.

    Its own keys then never change, so no backup is ever stale, and no downtime uses them up.
    """

    def __init__(self, api: Api) -> None:
        self.api, self.vault = api, Vault(api)
        self._device: Device | None = None
        self._lock = asyncio.Lock()

    async def device(self) -> Device:
        """Made and published at first use. Each step can be repeated after a crash."""
        async with self._lock:
            if self._device is None:
                with safe_to_repeat():
                    self._device = await self._publish()
            return self._device

    async def warnings(self) -> list[str]:
        """What `device` would warn of, without changing anything."""
        me, (device, master) = await self.api.me(), await self._published()
        mine, identity = await self.vault.get("device", me.device), await self.vault.get("identity")
        taken = mine["taken"] if mine else bool(device)
        unsigned = bool(master) and identity.get("public") not in master["keys"].values()
        return [TAKEN] * taken + [UNSIGNED] * unsigned

    async def _published(self) -> tuple[Json, Json]:
        me = await self.api.me()
        with safe_to_repeat():
            found = await self.api.call("POST", "v3/keys/query", {"device_keys": {me.user: []}})
        device = found["device_keys"].get(me.user, {}).get(me.device, {})
        return device if "keys" in device else {}, found.get("master_keys", {}).get(me.user, {})

    async def _publish(self) -> Device:
        me, secret, warnings = await self.api.me(), await self.vault.secret(), await self.warnings()
        if not (mine := await self.vault.get("device", me.device)):
            new: Any = vodozemac.Account()  # its stubs leave out fallback keys
            new.generate_fallback_key()
            (fallback,) = (key.to_base64() for key in new.fallback_key.values())
            sealed = OlmAccount(new).pickle(secret).decode()
            mine = {"account": sealed, "fallback": fallback, "taken": TAKEN in warnings}
            await self.vault.put(mine, "device", me.device)
        account = OlmAccount.from_pickle(mine["account"].encode(), secret, shared=True)
        keys = {f"{kind}:{me.device}": key for kind, key in account.identity_keys.items()}
        device = {"user_id": me.user, "device_id": me.device, "algorithms": [_OLM, MEGOLM]}
        device = _signed(device | {"keys": keys}, me.user, account, me.device)
        published = (await self._published())[0]
        if published.get("keys") != keys:
            fallback = _signed(
                {"key": mine["fallback"], "fallback": True}, me.user, account, me.device
            )
            upload = {
                "device_keys": device,
                "fallback_keys": {"signed_curve25519:askbot": fallback},
            }
            await self.api.call("POST", "v3/keys/upload", upload)
        has_signature = published.get("keys") == keys and len(published["signatures"][me.user]) > 1
        if UNSIGNED not in warnings and not has_signature:
            try:
                await self._cross_sign(device)
            except Rejected:
                warnings.append(UNSIGNED)
        return Device(account, tuple(warnings))

    async def _cross_sign(self, device: Json) -> None:
        """Apps are advised to keep room keys from a device that its owner has not signed."""
        me, secret = await self.api.me(), await self.vault.secret()
        if not (identity := await self.vault.get("identity")):
            new = {usage: OlmAccount() for usage in ("master", "self_signing")}
            identity = {usage: key.pickle(secret).decode() for usage, key in new.items()}
            await self.vault.put(identity | {"public": _public(new["master"])}, "identity")
        master, signer = (
            OlmAccount.from_pickle(identity[usage].encode(), secret)
            for usage in ("master", "self_signing")
        )
        upload = {}
        for usage, key in (("master", master), ("self_signing", signer)):
            shown = {"usage": [usage], "keys": {f"ed25519:{_public(key)}": _public(key)}}
            upload[f"{usage}_key"] = _signed(shown | {"user_id": me.user}, me.user, master)
        await self.api.call("POST", "v3/keys/device_signing/upload", upload)
        signatures = {me.user: {me.device: _signed(device, me.user, signer)}}
        await self.api.call("POST", "v3/keys/signatures/upload", signatures)


def _public(key: OlmAccount) -> str:
    return str(key.identity_keys["ed25519"])


def _signed(content: Json, user: str, key: OlmAccount, key_id: str = "") -> Json:
    bare = {name: value for name, value in content.items() if name != "signatures"}
    signature = key.sign(Nio.to_canonical_json(bare))
    return bare | {"signatures": {user: {f"ed25519:{key_id or _public(key)}": signature}}}
