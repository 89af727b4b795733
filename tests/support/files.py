"""Sample files, and signed webhooks that refer to them on the fake providers' hosts."""

import io
import struct
import wave
import zlib

from support.console import Console
from support.providers import RCS_SENDER, Phone, rbm_post
from turnline.ids import generate_id


def build_png(width=8, height=6, rows=None):
    def build_chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = rows or [b"\x30\x90\x80" * width] * height
    header = build_chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    pixels = build_chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in rows), 1))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + build_chunk(b"IEND", b"")


def build_wav(seconds=1):
    with wave.open(output := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 1, 8000, 0, "NONE", ""))
        writer.writeframes(b"\x80" * 8000 * seconds)
    return output.getvalue()


PNG, PDF = build_png(), b"%PDF-1.7\n%%EOF\n"
HTML = b"<!doctype html><script>document.title = 1</script>"
SVG = b'<svg xmlns="http://www.w3.org/2000/svg" onload="document.title = 1"/>'


def build_file_post(phone: Phone, source, content_type="image/png", caption="", name="", message_id=None):
    message_id = message_id or generate_id()
    if phone.provider == "twilio":
        return phone.message(caption, id=message_id, NumMedia="1", MediaUrl0=source, MediaContentType0=content_type)
    if phone.provider == "whatsapp":
        media = {"id": source, "mime_type": content_type, "caption": caption, "filename": name}
        return phone.message("", id=message_id, type="document", document=media)
    envelope = {"senderPhoneNumber": phone.number, "messageId": message_id, "agentId": RCS_SENDER}
    payload = {"fileUri": source, "mimeType": content_type, "fileName": name}
    return rbm_post(phone.stack, envelope | {"userFile": {"payload": payload}}, phone.path)


def send_file(phone: Phone, content=PNG, content_type="image/png", caption="", name="", **host_options):
    """Host `content` with `host_options`, post its webhook, and return the texts of the replies."""
    file = phone.stack.providers.file_hosts.add_file(content)
    vars(file).update(host_options)
    return phone.post(build_file_post(phone, file.get_source(phone.provider), content_type, caption, name))


def get_conversation(stack, agent="mia"):
    [conversation] = Console(stack, agent).items("conversations")
    return conversation


def list_files(stack, agent="mia"):
    """Return what the console API says of each file of the only conversation, oldest first."""
    console, path = Console(stack, agent), f"conversations/{get_conversation(stack, agent)['anchor']}"
    attachments = [each for entry in console.items(f"{path}/transcript")[::-1] for each in entry["attachments"]]
    return [console.get(f"{path}/files/{each['file']['id']}") for each in attachments]


def open_link(stack, url):
    return stack.http("GET", url.removeprefix(stack.url))
