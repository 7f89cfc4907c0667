// A ZIP archive without compression, since browsers block or drop a run of separate downloads.

const VERSION = 20;
const UTF8_NAMES = 0x800;
const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit += 1) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
  return value;
});

/** From a Map of names to blobs. */
export async function zipped(files) {
  const [bodies, directory] = [[], []];
  const now = dosTime(new Date());
  let offset = 0;
  for (const [text, blob] of files) {
    const name = new TextEncoder().encode(text);
    const crc = crc32(new Uint8Array(await blob.arrayBuffer()));
    const common = [
      u16(VERSION, UTF8_NAMES, 0),
      u32(now, crc, blob.size, blob.size),
      u16(name.length, 0),
    ];
    bodies.push(new Blob([u32(0x04034b50), ...common, name, blob]));
    directory.push(u32(0x02014b50), u16(VERSION), ...common, u16(0, 0, 0), u32(0, offset), name);
    offset += bodies.at(-1).size;
  }
  if (offset >= 2 ** 32 || files.size >= 2 ** 16) {
    throw new Error("That is too much for one ZIP file. The popout command takes whole folders.");
  }
  const listing = new Blob(directory);
  const end = [
    u32(0x06054b50),
    u16(0, 0, files.size, files.size),
    u32(listing.size, offset),
    u16(0),
  ];
  return new Blob([...bodies, listing, ...end], { type: "application/zip" });
}

const u16 = (...values) => new Uint16Array(values);
const u32 = (...values) => new Uint32Array(values);

function crc32(bytes) {
  let crc = -1;
  for (let index = 0; index < bytes.length; index += 1) {
    crc = (crc >>> 8) ^ CRC_TABLE[(crc ^ bytes[index]) & 0xff];
  }
  return ~crc;
}

function dosTime(date) {
  const day = ((date.getFullYear() - 1980) << 9) | ((date.getMonth() + 1) << 5) | date.getDate();
  return (
    (day << 16) | (date.getHours() << 11) | (date.getMinutes() << 5) | (date.getSeconds() >> 1)
  );
}
