"""A delivered picture names its artist and copyright, and never its place."""

import io
import struct

import pytest
from PIL import Image, PngImagePlugin

import popout
from popout.io.encode import encode
from popout.io.photo import Photo

ARTIST, NOTICE = "Zoë Łuk", "© 2020 Zoë Łuk"
CREDIT = (ARTIST.encode(), NOTICE.encode())
XMP = f"""<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:p="p:" p:City="Hidden Town">
<dc:creator><rdf:Seq><rdf:li>{ARTIST}</rdf:li></rdf:Seq></dc:creator>
<dc:rights><rdf:Alt><rdf:li>{NOTICE}</rdf:li><rdf:li>A translation</rdf:li></rdf:Alt></dc:rights>
</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>""".encode()


def exif(orientation=6):
    tags = Image.Exif()
    tags[315], tags[33432] = CREDIT
    tags.update({274: orientation} if orientation else {})
    tags.get_ifd(0x8825)[28] = b"Hidden Town"
    return tags.tobytes()


def with_iptc(jpeg):
    fields = {80: CREDIT[0], 116: CREDIT[1], 90: b"Hidden Town"}
    record = b"".join(struct.pack(">3BH", 28, 2, n, len(text)) + text for n, text in fields.items())
    block = b"Photoshop 3.0\0" + struct.pack(">4sHHI", b"8BIM", 0x404, 0, len(record)) + record
    return jpeg[:2] + struct.pack(">HH", 0xFFED, len(block) + 2) + block + jpeg[2:]


def png_text():
    text = PngImagePlugin.PngInfo()
    text.add_itxt("Author", ARTIST)
    text.add_itxt("Copyright", NOTICE)
    return text


def assert_credited(content):
    tags = Image.open(io.BytesIO(content)).getexif()
    assert (tags[315].encode("latin-1"), tags[33432].encode("latin-1")) == CREDIT
    assert not {274, 0x8825} & tags.keys()
    assert b"Hidden Town" not in content


def test_credit_is_found_wherever_it_is_kept(disc, encoded, heic):
    sources = [
        *(encoded(disc[0], kind, exif=exif()) for kind in ("jpeg", "png", "webp")),
        encoded(disc[0], "avif", exif=exif(None)),
        encoded(disc[0], "tiff", tiffinfo={315: CREDIT[0], 33432: CREDIT[1]}),
        *(encoded(disc[0], kind, xmp=XMP) for kind in ("jpeg", "webp")),
        heic(disc[0], exif=exif(None)),
        with_iptc(encoded(disc[0], "jpeg")),
        encoded(disc[0], "png", pnginfo=png_text()),
    ]
    for content in sources:
        assert_credited(encode(Photo(content).pixels().image(), "png"))
    assert Photo(Image.open(io.BytesIO(sources[0]))).pixels().credit == CREDIT


@pytest.mark.parametrize("format", ["png", "webp", "avif", "jpeg"])
def test_every_picture_of_the_photo_is_credited(format, disc, encoded):
    subject = popout.detect(encoded(disc[0], "jpeg", exif=exif(), xmp=XMP), "ft")
    pictures = [subject.cutout("blur", trim=True), subject.overlay(), subject.crop("1:1")]
    pictures += [subject.crop(size=(9, 9)), *([] if format == "jpeg" else [subject.cutout()])]
    for picture in pictures:
        assert_credited(encode(picture, format))
        assert_credited(encoded(picture, format, **picture.info))


def test_the_command_keeps_credit(disc, encoded, popout_command, tmp_path):
    (tmp_path / "a.jpg").write_bytes(encoded(disc[0], "jpeg", exif=exif()))
    popout_command("cutout", str(tmp_path / "a.jpg"), "-m", "ft", "-o", str(tmp_path / "b.png"))
    assert_credited((tmp_path / "b.png").read_bytes())


@pytest.mark.parametrize("xmp", [XMP[:300], b"<!DOCTYPE a [<!ENTITY b 'c'>]>" + XMP])
def test_unusable_xmp_leaves_the_picture_readable(xmp, disc, encoded):
    assert Photo(encoded(disc[0], "jpeg", xmp=xmp)).pixels().credit == (b"", b"")


def test_an_endless_notice_still_fits_in_a_jpeg(disc, encoded):
    tags = Image.Exif()
    tags[33432] = "c" * 100_000
    assert b"c" * 1000 in encode(Photo(encoded(disc[0], exif=tags)).pixels().image(), "jpeg")
