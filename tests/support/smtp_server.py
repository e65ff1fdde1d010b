"""Runs Debian's aiosmtpd on loopback, with STARTTLS and a login. See mail.js."""
import asyncio
import base64
import json
import pathlib
import ssl
import sys

from aiosmtpd.smtp import SMTP, AuthResult

folder, user, password = pathlib.Path(sys.argv[1]), sys.argv[2], sys.argv[3]


class Handler:
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return f"550 5.1.1 <{address}>: no such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if any(address.startswith("full@") for address in envelope.rcpt_tos):
            return "552 5.2.2 mailbox full"
        mail = {"from": envelope.mail_from, "to": envelope.rcpt_tos, "raw": envelope.content.decode()}
        with open(folder / "sent.jsonl", "a") as log:
            log.write(json.dumps(mail) + "\n")
        if any(address.startswith("unconfirmed@") for address in envelope.rcpt_tos):
            server.transport.abort()
        return "250 OK"

    async def auth_XOAUTH2(self, server, arguments):
        given = base64.b64decode(arguments[1]) if arguments[1:] else await server.challenge_auth("")
        expected = f"user={user}\1auth=Bearer {password}\1\1".encode()
        return AuthResult(success=given == expected, handled=False)


def check_login(server, session, envelope, mechanism, login):
    given = (login.login.decode(), login.password.decode())
    return AuthResult(success=given == (user, password), handled=False)


async def main():
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
    loop = asyncio.get_running_loop()
    server = await loop.create_server(
        lambda: SMTP(Handler(), hostname="localhost", tls_context=tls, require_starttls=True,
                     auth_required=True, authenticator=check_login),
        "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    # It ends with the test, however that ends.
    await loop.run_in_executor(None, sys.stdin.read)


asyncio.run(main())
